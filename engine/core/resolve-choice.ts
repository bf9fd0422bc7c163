import { z } from 'zod';
import type { Answer } from '../../adapters/common/adapter.ts';
import { oneLine } from '../../adapters/text/text.ts';
import { operation } from '../api/operation.ts';
import { SquadError } from '../base/errors.ts';
import { keepsZero } from '../base/input/placeholders.ts';
import { checkSize, MAX_PROMPT_CHARS } from '../base/limits.ts';
import { type Caller, refuseReadOnly, refuseSubagent } from '../model/caller.ts';
import { answerText, type Choice, foundChoice, pendingChoices } from '../model/choice.ts';
import type { Job } from '../model/job.ts';
import { keys } from '../store/keys.ts';
import type { Transaction } from '../store/transaction.ts';
import { checkDescendant } from './family.ts';
import { choiceIdOf } from './find-choice.ts';
import { logNotice } from './log.ts';
import { settleChoice } from './raise-choice.ts';
import { sessionId } from './sessions.ts';
import { mayAnswer, readerOf } from './shown.ts';
import { appendMessage } from './timeline.ts';
import { move } from './transitions.ts';

export const resolveChoice = operation(
  z.object({
    session_id: sessionId,
    choice_id: z.string(),
    selected: keepsZero(z.string()).optional().describe("An option's id"),
    text: keepsZero(z.string()).optional().describe('A free answer, for a question'),
    rationale: z.string().max(10_000).optional(),
    resume: z.boolean().default(true).describe('false: the job goes on only at the next send or wait'),
  }),
  async (engine, caller, { session_id, choice_id: word, selected, text, rationale, resume }) => {
    const choice_id = await choiceIdOf(engine, caller, word, session_id);
    return engine.transact(async (tx) => {
      const choice = foundChoice(choice_id, await tx.read(keys.choice(choice_id)));
      await checkAnswerer(tx, caller, choice);
      checkPending(choice);
      const answer = checkAnswer(choice, { selected, text });
      const job = await recordAnswer(tx, choice, { ...answer, rationale });
      if (job && resume) await resumeIfAnswered(tx, job);
      const pending = job?.choices.filter((raised) => raised.pending).map(({ id }) => id) ?? [];
      return {
        status: 'resolved',
        choice_id,
        ...answer,
        job_id: job?.id,
        state: job?.state,
        pending_choice_ids: pending,
      };
    });
  },
);

/** Agent Squad's callers follow an answer with a message. Were the job resumed first, that would be a second turn. */
export const storeAnswer = operation(
  resolveChoice.schema.extend({ resume: z.boolean().default(false).describe('true: the job goes on at once') }),
  resolveChoice,
);

/** A subagent may answer those it delegated to, but never itself, and it grants nothing. */
async function checkAnswerer(tx: Transaction, caller: Caller, { asker, kind }: Choice): Promise<void> {
  if (kind !== 'question') refuseReadOnly(caller, 'grant a permission or approve a plan');
  if (!caller.subagentId) return;
  if (!asker) return refuseSubagent(caller, "answer the main agent's question");
  if (asker.subagent_id === caller.subagentId) refuseSubagent(caller, 'resolve its own choices');
  checkDescendant(caller, await tx.require(keys.subagent(asker.subagent_id)), 'answer');
  if (kind !== 'question') refuseSubagent(caller, 'grant a permission or approve a plan');
}

function checkPending(choice: Choice): void {
  if (choice.status === 'pending') return;
  const cause =
    choice.status === 'resolved'
      ? `was already answered: ${oneLine(answerText(choice), 300)}`
      : 'was withdrawn, because its job has ended';
  throw new SquadError(
    'choice_settled',
    `The choice ${choice.id} ${cause}.`,
    'The first answer stands. To change course, send the subagent a message.',
  );
}

function checkAnswer(choice: Choice, { selected, text }: Answer): Answer {
  const takesText = choice.kind === 'question' || choice.kind === 'terminal';
  const valid = choice.options.map(({ id, label }) => (id === label ? id : `${id} (${oneLine(label, 80)})`)).join(', ');
  const hint = [valid && `Pick one of: ${valid}.`, takesText && 'An answer in your own words goes in text (--text).']
    .filter(Boolean)
    .join(' ');
  const refusal = (message: string) => new SquadError('validation_error', message, hint);
  if (text !== undefined) checkSize('answer', text, MAX_PROMPT_CHARS);
  if (text?.trim() && !takesText) throw refusal(`A ${choice.kind} choice takes an option, not free text.`);
  if (selected === undefined) {
    if (text?.trim()) return { text };
    throw refusal('No answer was given.');
  }
  const option = optionNamed(choice, selected);
  if (!option) throw refusal(`"${oneLine(selected, 80)}" is not an option of ${choice.id}.`);
  return { selected: option.id, text };
}

/** By its id, else by a spelling of its id or label that fits no other. */
function optionNamed({ options }: Choice, name: string) {
  const plain = name.trim().toLowerCase();
  const alike = options.filter(({ id, label }) => id.toLowerCase() === plain || label.toLowerCase() === plain);
  return options.find(({ id }) => id === name) ?? (alike.length === 1 ? alike[0] : undefined);
}

async function recordAnswer(tx: Transaction, choice: Choice, answer: Choice['answer']): Promise<Job | undefined> {
  settleChoice(tx, choice, answer);
  if (!choice.job_id) return undefined;
  const job = await tx.require(keys.job(choice.job_id));
  for (const raised of job.choices) if (raised.id === choice.id) raised.pending = false;
  logNotice(tx, job, `Answered: ${answerText(choice)}`);
  return job;
}

export async function resumeIfAnswered(tx: Transaction, job: Job): Promise<void> {
  if (job.state === 'parked' && !job.choices.some(({ pending }) => pending)) await move(tx, job, 'resume');
}

/** Takes a message sent to a parked job as its answer, or as a word to go with answers given. False if it is neither. */
export async function answerWithMessage(tx: Transaction, caller: Caller, job: Job, message: string): Promise<boolean> {
  if (caller.subagentId === job.subagent_id) return false;
  const pending = await pendingChoices(tx, job);
  const [only] = pending;
  let taken = true;
  if (only) {
    if (!mayAnswer(pending, readerOf(caller), caller.sentAt ?? tx.now)) return false;
    const option = optionNamed(only, message);
    await recordAnswer(tx, only, option ? { selected: option.id } : { text: message });
  } else if (job.attempt || (await tx.require(keys.subagent(job.subagent_id))).mailbox.length > 1) {
    // A CLI that holds the question takes only its answer, and no message may pass those sent before it.
    taken = false;
  } else {
    job.addendum_id = appendMessage(
      tx,
      { session_id: job.session_id, job_id: job.id, kind: 'main_to_sub', from: 'main', to: job.subagent_id },
      message,
    );
  }
  await resumeIfAnswered(tx, job);
  return taken;
}
