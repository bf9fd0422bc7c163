import type { Answer } from '../../adapters/common/adapter.ts';
import { oneLine } from '../../adapters/text/text.ts';
import { argumentNamed, checkSize, MAX_PROMPT_CHARS, SquadError } from '../base/index.ts';
import { answerText, type Choice, isAsking, type Job } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Transaction } from './engine.ts';
import { logNotice } from './log.ts';
import { settleChoice } from './raise-choice.ts';
import { move } from './transitions.ts';

export function checkPending(choice: Choice): void {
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

export function checkAnswer(choice: Choice, { selected, text }: Answer): Answer {
  const takesText = choice.kind === 'question' || choice.kind === 'terminal';
  const valid = choice.options.map(({ id, label }) => (id === label ? id : `${id} (${oneLine(label, 80)})`)).join(', ');
  const hint = [
    valid && `Pick one of: ${valid}.`,
    takesText && `An answer in your own words goes in ${argumentNamed('text')}.`,
  ]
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
  // `ask()` gives its workflow one string, so the words would be lost without a sign.
  if (choice.workflow && text?.trim())
    throw refusal(`The workflow "${choice.workflow}" takes an option or your own words, and not both.`);
  return { selected: option.id, text };
}

/** Finds an option by its exact id, or else by its id or label in any letter case, if only one fits. */
export function optionNamed({ options }: Choice, name: string) {
  const plain = name.trim().toLowerCase();
  const alike = options.filter(({ id, label }) => id.toLowerCase() === plain || label.toLowerCase() === plain);
  return options.find(({ id }) => id === name) ?? (alike.length === 1 ? alike[0] : undefined);
}

export async function recordAnswer(
  tx: Transaction,
  choice: Choice,
  answer: Choice['answer'],
): Promise<Job | undefined> {
  settleChoice(tx, choice, answer);
  if (!choice.job_id) return undefined;
  const job = await tx.require(keys.job(choice.job_id));
  for (const raised of job.choices) if (raised.id === choice.id) raised.pending = false;
  logNotice(tx, job, `Answered: ${answerText(choice)}`);
  await tx.engine.kindOf(job).answered?.(tx, job);
  return job;
}

export async function resumeIfAnswered(tx: Transaction, job: Job): Promise<void> {
  if (job.state === 'parked' && !isAsking(job)) await move(tx, job, 'resume');
}
