/** Implements `context_policy: with_refs`, which sends a message with the artifacts and jobs that it names by id. */

import { head } from '../../../adapters/text/text.ts';
import { MAX_PROMPT_CHARS } from '../../base/index.ts';
import { subagentFields } from '../../model/index.ts';
import { keys, type Store } from '../../store/index.ts';

const REFERENCE = /\b(?:art_[\da-f-]{36}|job_[\da-f]{14})\b/g;
const MAX_REFERENCES = 20;
const HEADING_CHARS = 200;

/** Reads the texts that a message names, at delivery so it can name the job ahead. `used` is the prompt's length. */
export async function referencedTexts(store: Store, message: string, used: number): Promise<string[]> {
  const ids = [...new Set(message.match(REFERENCE))];
  const delivered = ids.slice(0, MAX_REFERENCES);
  let room = MAX_PROMPT_CHARS - used - HEADING_CHARS * (delivered.length + 1);
  const parts: string[] = [];
  for (const [index, id] of delivered.entries()) {
    const { about, text } = await lookUp(store, id);
    const kept = head(text, Math.max(0, Math.floor(room / (delivered.length - index))));
    room -= kept.length;
    const cut = kept.length < text.length ? `, cut to ${kept.length} of its ${text.length} characters` : '';
    parts.push(`--- ${id} (${about}${cut}) ---\n${kept}`);
  }
  if (ids.length > delivered.length) parts.push(`(Only the first ${MAX_REFERENCES} references are included.)`);
  return parts;
}

async function lookUp(store: Store, id: string): Promise<{ about: string; text: string }> {
  const artifact = id.startsWith('art_') ? await store.read(keys.artifact(id)) : undefined;
  if (artifact) return { about: artifact.kind, text: await store.text(artifact.text_id) };
  const job = id.startsWith('job_') ? await store.read(keys.job(id)) : undefined;
  if (!job) return { about: 'not found', text: '' };
  const reply = job.reply_id ? await store.text(job.reply_id) : '';
  return {
    about: `${subagentFields(job).alias ?? job.kind}, ${job.state}`,
    text: [reply, job.error?.message].filter(Boolean).join('\n'),
  };
}
