import { preview } from '../../adapters/text/text.ts';
import { digest, newJobId, SquadError } from '../base/index.ts';
import { addNotice, type Caller, type Job, type JobBase, NO_USAGE, repositoryScope } from '../model/index.ts';
import { keys, timeScore } from '../store/index.ts';
import type { Transaction } from './engine.ts';
import { lineUp } from './line.ts';
import { touchSession } from './sessions.ts';
import { recordState } from './transitions.ts';

const SUMMARY_CHARS = 300;

/** The fields that every request for a job has, whatever its kind. */
export interface JobRequest extends Pick<JobBase, 'settings' | 'sender' | 'parent'> {
  /** What listings show of it. */
  about: string;
  notices?: string[];
}

/** The fields that every new job starts with. Its kind adds the rest. */
export function newJob(
  tx: Transaction,
  place: Pick<JobBase, 'session_id' | 'host' | 'queue' | 'scopes'>,
  { about, settings, sender, parent, notices = [] }: JobRequest,
): JobBase {
  const job: JobBase = {
    id: newJobId(),
    state: 'queued',
    ...place,
    parent,
    sender,
    summary: preview(about, SUMMARY_CHARS),
    settings,
    runnable: true,
    order: timeScore(tx.now),
    slots: [],
    history: [],
    setbacks: { failures: 0, recoveries: 0, outages: 0, limits: 0 },
    worked_ms: 0,
    choices: [],
    output: { events: 0, batches: 0, tail: '' },
    usage: NO_USAGE,
    notices: [],
    created_at: tx.now,
  };
  for (const notice of notices) addNotice(job, notice);
  return job;
}

/** Stores a new job, and lines it up. From here it reaches exactly one outcome. */
export function storeJob(tx: Transaction, job: Job): void {
  tx.write(keys.job(job.id), job);
  for (const scope of job.scopes) tx.index(keys.jobs(scope), job.id);
  tx.addMember(keys.queues(job.host), job.queue);
  if (job.parent?.kind === 'job') tx.addMember(keys.children(job.parent.id), job.id);
  touchSession(tx, job.session_id, job.scopes);
  recordState(tx, job);
  lineUp(tx, job);
  tx.syncJob(job);
}

/** Runs `accept` only the first time that a key is seen in this repository, and gives that job ever after. */
export async function onceForKey(
  tx: Transaction,
  caller: Caller,
  key: string | undefined,
  request: unknown,
  accept: () => Promise<Job>,
): Promise<Job> {
  if (key === undefined) return accept();
  const recordKey = keys.idempotency(repositoryScope(caller.cwd), key);
  const fingerprint = digest(JSON.stringify(request), 32);
  const earlier = await tx.read(recordKey);
  const earlierJob = earlier && (await tx.read(keys.job(earlier.job_id)));
  if (earlierJob) {
    if (earlier.request === fingerprint) return earlierJob;
    throw new SquadError(
      'idempotency_conflict',
      `The key "${key}" was used for a different request, which became ${earlierJob.id}.`,
      'Use a new key for new work.',
    );
  }
  const job = await accept();
  job.key_record ??= recordKey;
  tx.write(recordKey, { job_id: job.id, request: fingerprint });
  return job;
}
