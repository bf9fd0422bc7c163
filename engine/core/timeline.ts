import { iso, newId } from '../base/ids.ts';
import type { Message } from '../model/session.ts';
import { keys } from '../store/keys.ts';
import type { Store } from '../store/store.ts';
import type { Transaction } from './engine.ts';

/** Gives the message's id. */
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

export async function describeMessage(store: Store, message: Message) {
  return {
    id: message.id,
    session_id: message.session_id,
    job_id: message.job_id ?? null,
    from_peer_id: message.from,
    to_peer_id: message.to,
    kind: message.kind,
    content: await store.text(message.id),
    artifact_refs: '[]',
    created_at: iso(message.created_at),
  };
}
