import { newId } from '../base/index.ts';
import type { Message } from '../model/index.ts';
import { keys, type Store } from '../store/index.ts';
import type { Transaction } from './engine.ts';

/** Adds a message to the timelines of its session and its subagents, and gives the message's id. */
export function appendMessage(tx: Transaction, fields: Omit<Message, 'id' | 'created_at'>, content: string): string {
  const message: Message = { id: newId('msg'), ...fields, created_at: tx.now };
  const subagents = [message.from, message.to].flatMap((peer) => (peer && peer !== 'main' ? [peer] : []));
  tx.set(keys.text(message.id), content);
  for (const id of new Set([message.session_id, ...subagents])) tx.append(keys.timeline(id), JSON.stringify(message));
  const { session_id, kind, from, to } = message;
  tx.emit({ type: 'message', session_id, message_id: message.id, kind, from, to });
  return message.id;
}

/** The newest `limit` messages of a session or subagent, after skipping the newest `offset`; oldest first. */
export async function readTimeline(store: Store, id: string, limit: number, offset = 0): Promise<Message[]> {
  const stored = await store.items(keys.timeline(id), -(offset + limit), -(offset + 1));
  return stored.map((json) => JSON.parse(json) as Message);
}

export function readWholeTimeline(store: Store, id: string): Promise<Message[]> {
  return readTimeline(store, id, Number.MAX_SAFE_INTEGER);
}
