import { z } from 'zod';
import { operation } from '../../api/operation.ts';
import { acceptJob, announceJob } from '../../core/accept.ts';
import { awaitJobs } from '../../core/await.ts';
import { CANCEL_WAIT_MS, requestCancel } from '../../core/cancel.ts';
import { checkDescendant } from '../../core/family.ts';
import { findSubagent, subagentRef } from '../../core/find-subagent.ts';
import { waitOptionsOf } from '../../model/caller.ts';
import { isFinal, type Job } from '../../model/job.ts';
import type { Subagent } from '../../model/subagent.ts';
import { keys } from '../../store/keys.ts';
import type { Transaction } from '../../store/transaction.ts';

const CLOSE_SETTINGS = { timeout_ms: 60_000, attempts: 1 };

export const stopSubagent = operation(
  z.object({ ...subagentRef, close: z.boolean().default(false).describe('End it for good and free its alias') }),
  async (engine, caller, { close, ...ref }) => {
    const target = await findSubagent(engine, caller, ref);
    checkDescendant(caller, target, 'stop');
    const { id, alias } = target;
    const { cancelled, closing, closed } = await engine.transact(async (tx) => {
      const subagent = await tx.require(keys.subagent(id));
      const family = [
        subagent,
        ...(await Promise.all((subagent.descendants ?? []).map((below) => tx.require(keys.subagent(below))))),
      ];
      const jobs = await Promise.all(
        family.flatMap(({ mailbox }) => mailbox).map((jobId) => tx.require(keys.job(jobId))),
      );
      const work = jobs.filter((job) => job.kind !== 'close');
      // Last first, so that none becomes runnable on the way.
      for (const job of work.toReversed()) await requestCancel(tx, job, 'its subagent was stopped');
      const closing = jobs.filter((job) => job.kind === 'close');
      for (const member of family) if (close && !member.closed_at) closing.push(await acceptClose(tx, member));
      return { cancelled: work, closing, closed: subagent.closed_at !== undefined };
    });
    for (const job of closing) await announceJob(engine, job);
    const jobs = await awaitJobs(engine, [...cancelled, ...closing], 'all', waitOptionsOf(caller, CANCEL_WAIT_MS));
    const status = jobs.every((job) => isFinal(job.state)) ? (closed ? 'closed' : 'stopped') : 'stopping';
    return { subagent_id: id, alias, status, cancelled_job_ids: cancelled.map((job) => job.id) };
  },
);

/** A job, so that the keeper is ended on the subagent's own host, whatever crashes first. */
export async function acceptClose(tx: Transaction, subagent: Subagent): Promise<Job> {
  const job = await acceptJob(tx, subagent, {
    kind: 'close',
    about: `Close ${subagent.alias}`,
    settings: CLOSE_SETTINGS,
  });
  subagent.closed_at ??= tx.now;
  return job;
}
