/** What keeps a job from going on, as a row of a listing tells it. */

import { z } from 'zod';
import { oneLine } from '../../../adapters/text/text.ts';
import { iso } from '../../base/index.ts';
import { openChoices } from '../../core/index.ts';
import { type Job, waitsForAnswer } from '../../model/index.ts';
import type { Store } from '../../store/index.ts';
import { pauseKeyOf } from '../../turns/index.ts';
import { choiceKind } from './choice.ts';
import { time } from './shapes.ts';

const QUESTION_CHARS = 300;

export const heldUpFields = {
  asks: z.string().optional().describe('The first question that it is parked on, in one line'),
  choice_id: z.string().optional(),
  choice_kind: choiceKind.optional(),
  paused_until: time.optional().describe('When it goes on after a usage limit'),
};
export type HeldUp = z.output<z.ZodObject<typeof heldUpFields>>;

/** Gives a job's open question or the end of its pause. It is empty otherwise, as in a short wait before a retry. */
export async function heldUp(store: Store, job: Job): Promise<HeldUp> {
  if (waitsForAnswer(job)) {
    const [choice] = await openChoices(store, job);
    if (!choice) return {};
    // A terminal's prompt is the last line of its screen.
    const text = choice.kind === 'terminal' ? choice.question.trimEnd().split('\n').at(-1) : choice.question;
    return { asks: oneLine(text ?? '', QUESTION_CHARS), choice_id: choice.id, choice_kind: choice.kind };
  }
  if (job.state !== 'delayed' || job.retry_at === undefined) return {};
  const isPaused = job.pause_key !== undefined || ((await store.read(pauseKeyOf(job)))?.until ?? 0) > store.clock.now();
  return isPaused ? { paused_until: iso(job.retry_at) } : {};
}
