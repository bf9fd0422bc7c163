/** Choice blocks: how a model asks a question in the text of its reply. */

import { z } from 'zod';
import { parseJsonLine } from '../../adapters/process/lines.ts';
import { CHOICE_MARKERS } from '../base/index.ts';
import type { Asked } from './choice.ts';

const { open: OPEN, close: CLOSE } = CHOICE_MARKERS;
/** Limits on one reply's questions and their options. Each question is a BullMQ job, and each option a line to read. */
export const MAX_BLOCKS = 50;
export const MAX_BLOCK_OPTIONS = 200;

/** Tells a model how to ask. The sample is not valid JSON, so a model that quotes it asks nothing by accident. */
export const CHOICE_INSTRUCTIONS = `Another agent or a person gave you this work and reads only your final reply, so make it complete. \
If you need their decision before you can go on, end your reply with one block per question; the answers come as your next message:
${OPEN}
{"question": <text>, "options": [{"id": <short id>, "label": <text>, "tradeoff": <text>}, ...], "recommendation": {"option_id": <id>, "reason": <text>}}
${CLOSE}`;

const word = z.union([z.string().min(1), z.number().transform(String)]);

const option = z.union([
  word.transform((text) => ({ id: text, label: text })),
  z.object({ id: word.optional(), label: word.optional(), tradeoff: z.string().optional().catch(undefined) }),
]);

// The schema is lenient, because a question that is not recognised would end its job as a success.
const block = z.object({
  question: z.string().trim().min(1),
  options: z
    .array(z.unknown())
    .transform((given) => given.slice(0, MAX_BLOCK_OPTIONS))
    .pipe(z.array(option).min(1)),
  recommendation: z
    .object({
      option_id: word,
      reason: z.string().optional().catch(undefined),
      confidence: z.enum(['low', 'medium', 'high']).optional().catch(undefined),
    })
    .optional()
    .catch(undefined),
});

function parseBlock(body: string): Asked | undefined {
  const json = body
    .trim()
    .replace(/^```\w*/, '')
    .replace(/```$/, '');
  const { data } = block.safeParse(parseJsonLine(json));
  if (!data) return undefined;
  const options = data.options.map((given, index) => {
    const id = given.id ?? String(index + 1);
    return { ...given, id, label: given.label ?? id };
  });
  return { kind: 'question', ...data, options };
}

/** Cuts the valid blocks out of a reply. Anything else between the markers, and any block past the limit, stays as text. */
export function extractChoices(reply: string): { text: string; asked: Asked[] } {
  const asked: Asked[] = [];
  const pieces = reply.split(CLOSE);
  const kept = pieces.map((piece, index) => {
    if (index === pieces.length - 1) return piece;
    const start = piece.lastIndexOf(OPEN);
    const question =
      start === -1 || asked.length === MAX_BLOCKS ? undefined : parseBlock(piece.slice(start + OPEN.length));
    if (!question) return piece + CLOSE;
    asked.push(question);
    return piece.slice(0, start);
  });
  if (asked.length === 0) return { text: reply, asked };
  return {
    text: kept
      .join('')
      .replace(/\n{3,}/g, '\n\n')
      .trim(),
    asked,
  };
}
