/** A question that an agent asks through an operation, and not through its CLI or in its reply. */

import {
  type Asked,
  aboutJob,
  type Caller,
  type Choice,
  type ChoiceStatus,
  type Session,
  type Subagent,
  scopes,
  waitOptionsOf,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine } from './engine.ts';
import { logNotice } from './log.ts';
import { createChoice, raiseChoice } from './raise-choice.ts';
import { move } from './transitions.ts';

/** Stores the question. With `blocking`, the asker's running job parks on it. */
export function askChoice(
  engine: Engine,
  asked: Asked,
  session: Session,
  asker: Subagent | undefined,
  blocking: boolean,
): Promise<Choice> {
  return engine.transact(async (tx) => {
    const [current] = asker && blocking ? (await tx.require(keys.subagent(asker.id))).mailbox : [];
    const job = current ? await tx.require(keys.job(current)) : undefined;
    if (!job?.attempt || job.cancel_requested || (job.state !== 'running' && job.state !== 'parked')) {
      const listedIn = asker?.scopes ?? [...session.scopes, scopes.session(session.id)];
      return createChoice(tx, asked, {
        session_id: session.id,
        scopes: listedIn,
        asker: asker && { subagent_id: asker.id, alias: asker.alias },
      });
    }
    const raised = raiseChoice(tx, job, asked);
    logNotice(tx, job, `Asks: ${asked.question}`);
    if (job.state === 'running') await move(tx, job, 'park');
    tx.emit({ type: 'control', ...aboutJob(job) });
    return raised;
  });
}

/** Waits until the choice is settled, and gives its answer. If the wait ends first, its status is `pending`. */
export function awaitAnswer(
  engine: Engine,
  caller: Caller,
  { id, job_id }: Choice,
  timeoutMs: number,
  waiterId?: string,
) {
  return engine.feed.watch(
    (event) => (event.type === 'choice' && event.choice_id === id) || (event.type === 'job' && event.job_id === job_id),
    () =>
      engine.transact(async (tx) => {
        const choice = await tx.require(keys.choice(id));
        const isOwn = choice.status === 'resolved' && job_id && waiterId === choice.asker?.subagent_id;
        const job = isOwn ? await tx.require(keys.job(job_id)) : undefined;
        const raised = job?.choices.find((entry) => entry.id === id);
        // The answer sets the subagent working again, so it gets it only once its job has a slot.
        if (choice.status === 'pending' || (raised && job?.state !== 'running'))
          return { value: { choice_id: id, status: 'pending' as ChoiceStatus }, done: false };
        if (raised && !caller.signal?.aborted) raised.taken = true;
        return { value: { choice_id: id, status: choice.status, ...choice.answer }, done: true };
      }),
    waitOptionsOf(caller, timeoutMs),
  );
}
