/** What becomes of a job when a worker throws an error while it handles it. */

import { oneLine } from '../../adapters/text/text.ts';
import { type Problem, stepTo } from '../base/index.ts';
import { afterSetback, isFinal, type Job, type Next } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { end, loggedReply } from './ending.ts';
import type { Engine } from './engine.ts';
import { logNotice } from './log.ts';

const ERROR_CHARS = 500;

/** Counts the error on the job's record, where results show it, and says whether to try again. */
export function countWorkerError(engine: Engine, jobId: string, message: string): Promise<{ job: Job; next: Next }> {
  return engine.transact(async (tx) => {
    const job = await tx.require(keys.job(jobId));
    const { setbacks, next } = afterSetback(job, { kind: 'worker_error' }, tx);
    job.setbacks = { ...setbacks, last_error: oneLine(message, ERROR_CHARS) };
    if (setbacks.errors === 1) logNotice(tx, job, `Squad met an error, and tries again: ${message}`);
    return { job, next };
  });
}

/** Fails a job whose error keeps coming back. Its keeper must be gone first, so that nothing writes afterwards. */
export function giveUp(engine: Engine, jobId: string): Promise<Job> {
  return engine.transact(async (tx) => {
    const job = await tx.require(keys.job(jobId));
    if (isFinal(job.state) || job.state === 'parked') return job;
    const partial = await loggedReply({ tx, job });
    job.attempt = undefined;
    if (job.cancel_requested) await end({ tx, job }, 'cancel', partial);
    else await end({ tx, job }, 'fail', partial, keptThrowing(job, engine.kindOf(job).retry !== undefined));
    return job;
  });
}

function keptThrowing(job: Job, canRetry: boolean): Problem {
  const { errors, last_error } = job.setbacks;
  return {
    code: 'internal_error',
    message: `Squad could not run the job in ${errors} tries: ${last_error}`,
    hint: `The logs in Squad's home may say more. Mend the cause, then ${canRetry ? `run ${stepTo('jobs.retry', { job_id: job.id })}` : 'ask for it again'}.`,
  };
}
