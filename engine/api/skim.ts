/** The latest of a session's messages and artifacts, without the bulk of their text. */
import { z } from 'zod';
import { preview } from '../../adapters/text/text.ts';
import { readTimeline } from '../core/timeline.ts';
import { answerText } from '../model/choice.ts';
import type { Message } from '../model/session.ts';
import { keys } from '../store/keys.ts';
import type { Store } from '../store/store.ts';
import { operation } from './operation.ts';

const latest = z.object({ session_id: z.string(), limit: z.int().positive() });

export const skimTimeline = operation(
  latest.extend({ bytes: z.int().positive() }),
  async ({ store }, _caller, { session_id, limit, bytes }) => {
    const messages = await readTimeline(store, session_id, limit);
    return Promise.all(messages.map(async (message) => ({ ...message, content: await gistOf(store, message, bytes) })));
  },
);

/** The messages about a choice hold JSON, which is for agents. */
async function gistOf(store: Store, { id, kind }: Message, bytes: number): Promise<string> {
  if (kind !== 'choice_request' && kind !== 'choice_resolved') return store.textStart(id, bytes);
  const choice = await store.read(keys.choice(JSON.parse(await store.text(id)).choice_id));
  if (!choice) return '';
  return preview(kind === 'choice_request' ? `Asks: ${choice.question}` : `Answered: ${answerText(choice)}`, bytes);
}

/** Newest first. With `bytes`, each has the start of its text. */
export const skimArtifacts = operation(
  latest.extend({ bytes: z.int().positive().optional() }),
  async ({ store }, _caller, { session_id, limit, bytes }) => {
    const ids = await store.items(keys.artifacts(session_id), -limit, -1);
    const artifacts = await store.readAll(ids.reverse().map(keys.artifact));
    return Promise.all(
      artifacts.map(async (artifact) => ({
        ...artifact,
        start: bytes ? await store.textStart(artifact.text_id, bytes) : '',
      })),
    );
  },
);
