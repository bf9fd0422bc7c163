/** Creates and settles choices. Every choice begins and ends here, whatever its source. */

import { preview } from '../../adapters/text/text.ts';
import { newId } from '../base/index.ts';
import { type Asked, type Choice, describeChoice, hasSubagent, type Job, type RaisedChoice } from '../model/index.ts';
import { choiceQueueName, keys, type Store } from '../store/index.ts';
import type { Transaction } from './engine.ts';
import { noteHappening } from './happenings.ts';
import { extendTail } from './log.ts';
import { appendMessage } from './timeline.ts';

const QUESTION_CHARS = 100_000;
const LABEL_CHARS = 1000;

export function createChoice(
  tx: Transaction,
  asked: Asked,
  origin: Pick<Choice, 'session_id' | 'scopes' | 'asker' | 'job_id'>,
  host = tx.engine.host,
): Choice {
  const choice: Choice = {
    ...asked,
    question: preview(asked.question, QUESTION_CHARS),
    options: asked.options.map((option) => ({ ...option, label: preview(option.label, LABEL_CHARS) })),
    ...origin,
    id: newId('ch'),
    status: 'pending',
    created_at: tx.now,
  };
  const { id, session_id, job_id } = choice;
  tx.write(keys.choice(id), choice);
  for (const scope of choice.scopes) {
    for (const index of [keys.choices(scope), keys.choices(scope, 'pending')]) tx.index(index, id);
  }
  appendMessage(
    tx,
    { session_id, job_id, kind: 'choice_request', from: choice.asker?.subagent_id ?? 'main', to: 'main' },
    JSON.stringify(describeChoice(choice)),
  );
  tx.emit({ type: 'choice', session_id, choice_id: id, status: 'pending' });
  noteHappening(tx, host, { about: 'question', id });
  return choice;
}

/** Creates a choice that the job must park on. */
export function raiseChoice(tx: Transaction, job: Job, asked: Asked, ask?: RaisedChoice['ask']): Choice {
  const { session_id, scopes } = job;
  const asker = hasSubagent(job) ? { subagent_id: job.subagent_id, alias: job.alias } : undefined;
  const choice = createChoice(tx, asked, { session_id, scopes, asker, job_id: job.id }, job.host);
  job.choices.push({ id: choice.id, kind: choice.kind, pending: true, ask });
  // A result's `raw_tail` then shows what blocks the terminal.
  if (asked.kind === 'terminal')
    job.output.tail = extendTail(job.output.tail, [{ type: 'text', text: `\n${asked.question}\n` }]);
  tx.addMember(keys.queues(job.host), choiceQueueName(job.host));
  return choice;
}

/** Resolves a choice with the answer, or cancels it if there is none. */
export function settleChoice(tx: Transaction, choice: Choice, answer?: Choice['answer']): void {
  const { id, session_id, job_id } = choice;
  choice.status = answer ? 'resolved' : 'cancelled';
  choice.answer = answer;
  choice.settled_at = tx.now;
  for (const scope of choice.scopes) tx.unindex(keys.choices(scope, 'pending'), id);
  tx.delete(keys.choiceReaders(id));
  if (answer)
    appendMessage(
      tx,
      { session_id, job_id, kind: 'choice_resolved', from: 'main', to: choice.asker?.subagent_id ?? null },
      JSON.stringify({ choice_id: id, ...answer }),
    );
  tx.emit({ type: 'choice', session_id, choice_id: id, status: choice.status });
}

export async function withdrawChoices(tx: Transaction, job: Job): Promise<void> {
  for (const choice of await pendingChoices(tx, job)) settleChoice(tx, choice);
  Object.assign(job, { choices: [], parked_children: undefined, asks_at_work: undefined });
}

export async function pendingChoices(tx: Transaction, job: Job): Promise<Choice[]> {
  const choices = await Promise.all(
    job.choices.filter(({ pending }) => pending).map(({ id }) => tx.require(keys.choice(id))),
  );
  return choices.filter(({ status }) => status === 'pending');
}

/** The questions that a job waits on: its own, and those of the children that it speaks for. */
export async function openChoices(store: Store, job: Job): Promise<Choice[]> {
  const askers = [job, ...(await store.readAll((job.parked_children ?? []).map(keys.job)))];
  const raised = askers.flatMap(({ choices }) => choices).filter(({ pending }) => pending);
  return (await store.readAll(raised.map(({ id }) => keys.choice(id)))).filter(({ status }) => status === 'pending');
}
