import {
  addToMailbox,
  awaitJobs,
  type Engine,
  newSubagentJob,
  requestCancel,
  type Transaction,
} from '../../core/index.ts';
import { type CloseJob, isFinal, type Subagent, type WaitOptions } from '../../model/index.ts';
import { keys } from '../../store/index.ts';

const CLOSE_SETTINGS = { timeout_ms: 60_000, attempts: 1 };

/** Cancels the jobs of a subagent and of all below it, and with `close` ends them for good. It waits until that is done. */
export async function stop(engine: Engine, subagentId: string, close: boolean, waitOptions: WaitOptions) {
  const { cancelled, closing, closed } = await engine.transact(async (tx) => {
    const subagent = await tx.require(keys.subagent(subagentId));
    const below = await Promise.all((subagent.descendants ?? []).map((id) => tx.require(keys.subagent(id))));
    const family = [subagent, ...below];
    const jobs = await Promise.all(family.flatMap(({ mailbox }) => mailbox).map((id) => tx.require(keys.job(id))));
    const work = jobs.filter((job) => job.kind !== 'close');
    // Jobs are cancelled from last to first, so that none becomes runnable on the way.
    for (const job of work.toReversed()) await requestCancel(tx, job, 'its subagent was stopped');
    const closing = jobs.filter((job) => job.kind === 'close');
    for (const member of family) if (close && !member.closed_at) closing.push(await acceptClose(tx, member));
    return { cancelled: work, closing, closed: subagent.closed_at !== undefined };
  });
  const jobs = await awaitJobs(engine, [...cancelled, ...closing], 'all', waitOptions);
  const status = jobs.every((job) => isFinal(job.state)) ? (closed ? 'closed' : 'stopped') : 'stopping';
  return { status, cancelled } as const;
}

/** Closes a subagent. This is a job, so that the keeper is ended on the subagent's own host even after a crash. */
export function acceptClose(tx: Transaction, subagent: Subagent): Promise<CloseJob> {
  const request = { about: `Close ${subagent.alias}`, settings: CLOSE_SETTINGS };
  subagent.closed_at ??= tx.now;
  return addToMailbox(tx, subagent, { ...newSubagentJob(tx, subagent, request), kind: 'close' });
}
