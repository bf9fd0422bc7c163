/** Tracks who has been shown a question. Only they can answer it by a plain message or an alias, without its id. */
import type { Caller, Choice, Job } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine } from './engine.ts';
import { pendingChoices } from './raise-choice.ts';

/** Programs that call the engine over HTTP share one token, and so count as one reader. */
const ANY_PROGRAM = 'program';

export function readerOf({ subagentId, agent, shell }: Caller): string {
  return subagentId ?? agent?.id ?? shell?.() ?? ANY_PROGRAM;
}

/** Records that the caller is being given this job's questions, in the result of a wait. */
export async function markShown(engine: Engine, caller: Caller, job: Job): Promise<void> {
  // The result of a call that was cancelled reaches nobody.
  if (job.state !== 'parked' || caller.signal?.aborted) return;
  const reader = readerOf(caller);
  await engine.transact(async (tx) => {
    for (const choice of await pendingChoices(tx, job)) choice.shown_to = { [reader]: tx.now, ...choice.shown_to };
  });
}

/** Undoes `markShown`, for a front that could not deliver the result which had these questions. */
export async function forgetShown(engine: Engine, caller: Caller, choiceIds: string[]): Promise<void> {
  const reader = readerOf(caller);
  await engine.transact(async (tx) => {
    for (const id of choiceIds) delete (await tx.read(keys.choice(id)))?.shown_to?.[reader];
  });
}

/**
 * Records that a listing has shown the caller these questions. That lets an alias stand for one, but never lets a
 * message answer it. It never fails: without the mark, the caller names the choice.
 */
export async function noteSeen(engine: Engine, caller: Caller, choiceIds: string[]): Promise<void> {
  if (choiceIds.length === 0) return;
  const reader = readerOf(caller);
  await engine
    .transact(async (tx) => {
      for (const id of choiceIds)
        if ((await tx.read(keys.choice(id)))?.status === 'pending') tx.addMember(keys.choiceReaders(id), reader);
    })
    .catch(() => {});
}

/** Whether a wait or a listing had shown the caller this question when it sent its call. */
export async function hasSeen({ store }: Engine, caller: Caller, { id, shown_to }: Choice): Promise<boolean> {
  const reader = readerOf(caller);
  const shownAt = shown_to?.[reader];
  if (shownAt !== undefined && shownAt <= (caller.sentAt ?? shownAt)) return true;
  return (await store.members(keys.choiceReaders(id))).includes(reader);
}

/**
 * Whether a message can be meant as the answer: there is one question, and its sender had been shown it when the
 * message was sent. A message never grants a permission or approves a plan.
 */
export function mayAnswer(pending: Pick<Choice, 'kind' | 'shown_to'>[], reader: string, sentAt: number): boolean {
  const [only, ...others] = pending;
  const shownAt = only?.shown_to?.[reader];
  return only?.kind === 'question' && others.length === 0 && shownAt !== undefined && shownAt <= sentAt;
}
