import { preview } from '../../adapters/text/text.ts';
import { digest, type Home, newJobId, SquadError } from '../base/index.ts';
import { type KeptEnvironment, removeSubagentFiles, saveEnvironment } from '../config/index.ts';
import { addNotice, type Caller, type Job, type JobBase, jobAbove, NO_USAGE, repositoryScope } from '../model/index.ts';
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
  const above = jobAbove(job);
  if (above) tx.addMember(keys.children(above), job.id);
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

/**
 * Accepts a job that keeps an environment under its own id, which `accept` is given. That is a file, so it is written
 * before the record, and removed if no job of that id comes of it.
 */
export async function withOwnEnvironment<J extends Job>(
  home: Home,
  env: KeptEnvironment,
  accept: (id: string) => Promise<J>,
): Promise<J> {
  const id = newJobId();
  saveEnvironment(home, id, env);
  const job = await accept(id).catch((error) => {
    // After any other error the job may have been stored, and needs the file.
    if (error instanceof SquadError && error.code !== 'store_unavailable') removeSubagentFiles(home, id);
    throw error;
  });
  if (job.id !== id) removeSubagentFiles(home, id);
  return job;
}
