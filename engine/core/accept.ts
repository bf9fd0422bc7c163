import { preview } from '../../adapters/text/text.ts';
import { SquadError } from '../base/errors.ts';
import { digest } from '../base/home.ts';
import { newJobId } from '../base/ids.ts';
import { MAX_MAILBOX_JOBS } from '../base/limits.ts';
import type { Config } from '../config/schema.ts';
import { type Caller, repositoryScope } from '../model/caller.ts';
import { checkTakesImages, type RequestImage } from '../model/image.ts';
import { addNotice, type Job } from '../model/job.ts';
import { cliOf, type Subagent } from '../model/subagent.ts';
import { NO_USAGE } from '../model/usage.ts';
import { keys } from '../store/keys.ts';
import { enqueue, queueName } from '../store/schedule.ts';
import { timeScore } from '../store/store.ts';
import type { Transaction } from '../store/transaction.ts';
import { storeImages } from '../turns/content/stored-images.ts';
import { isWriter } from '../turns/subagents/writers.ts';
import { budgetProblem } from './budget.ts';
import type { Engine } from './engine.ts';
import { checkOpen } from './find-subagent.ts';
import { touchSession } from './sessions.ts';
import { appendMessage } from './timeline.ts';
import { recordState } from './transitions.ts';

const SUMMARY_CHARS = 300;

export interface JobRequest
  extends Pick<Job, 'batch' | 'sender' | 'fresh' | 'chore' | 'checks' | 'task' | 'environment'> {
  kind: Job['kind'];
  /** What listings show. */
  about: string;
  /** What the subagent is told. */
  message?: string;
  images?: RequestImage[];
  settings: Job['settings'];
  /** A JSON Schema that the reply must fit. */
  schema?: string;
  notices?: string[];
  /** Goes before the jobs that are waiting, though never before the one that has begun. */
  urgent?: boolean;
}

export function jobSettingsOf({ limits, context_policy }: Config, timeoutMs?: number): Job['settings'] {
  return {
    timeout_ms: timeoutMs ?? limits.timeout,
    stall_ms: limits.stall,
    attempts: limits.attempts,
    with_refs: context_policy.default === 'with_refs' || undefined,
    budget:
      (limits.cost_usd ?? limits.tokens) === undefined
        ? undefined
        : { cost_usd: limits.cost_usd, tokens: limits.tokens },
  };
}

/** Stores a job in its subagent's mailbox. From here it reaches exactly one outcome. */
export async function acceptJob(
  tx: Transaction,
  subagent: Subagent,
  { kind, about, message, images, settings, notices = [], urgent, schema, ...request }: JobRequest,
): Promise<Job> {
  const { mailbox, setup, host, session_id } = subagent;
  if (kind !== 'close') checkRoom(subagent);
  if (images) checkTakesImages(cliOf(setup));
  const spent = await budgetProblem(tx.store, session_id, settings.budget);
  if (spent) throw new SquadError(spent.code, spent.message, spent.hint);
  const job: Job = {
    id: newJobId(),
    kind,
    state: 'queued',
    session_id,
    subagent_id: subagent.id,
    alias: subagent.alias,
    host,
    queue: queueName(host, setup.cli),
    scopes: subagent.scopes,
    cli: setup.cli,
    profile: setup.profile,
    model: subagent.conversation.model ?? setup.model,
    summary: preview(about, SUMMARY_CHARS),
    settings,
    depth: subagent.ancestors.length,
    ...request,
    writes_in: kind === 'turn' && isWriter(setup) ? subagent.cwd : undefined,
    schema: schema === undefined ? undefined : {},
    runnable: mailbox.length === 0 && !subagent.held,
    urgent,
    steers: [],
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
  if (schema !== undefined) tx.command('SET', keys.text(job.id), schema);
  if (images) {
    job.images = await storeImages(tx, subagent, images);
    subagent.has_images = true;
  }
  for (const notice of notices) addNotice(job, notice);
  if (message !== undefined)
    job.message_id = appendMessage(
      tx,
      { session_id, job_id: job.id, kind: 'main_to_sub', from: 'main', to: subagent.id },
      message,
    );

  mailbox.splice(urgent ? await urgentPlace(tx, mailbox) : mailbox.length, 0, job.id);
  job.runnable ||= mailbox[0] === job.id && !subagent.held;
  if (kind !== 'close') subagent.latest_job_id = job.id;
  tx.write(keys.job(job.id), job);
  for (const scope of job.scopes) tx.command('ZADD', keys.jobs(scope), timeScore(tx.now), job.id);
  tx.command('SADD', keys.queues(host), job.queue);
  if (job.runnable) tx.command('SADD', keys.unsettled(host), job.id);
  touchSession(tx, session_id, job.scopes);
  recordState(tx, job);
  return job;
}

function checkRoom(subagent: Subagent): void {
  checkOpen(subagent);
  if (subagent.mailbox.length < MAX_MAILBOX_JOBS) return;
  throw new SquadError(
    'input_too_large',
    `"${subagent.alias}" already has ${MAX_MAILBOX_JOBS} unfinished jobs, which is the limit.`,
    'Wait for some to finish, cancel some, or use another subagent.',
  );
}

/** Behind the job that has begun and the urgent ones sent earlier. */
async function urgentPlace(tx: Transaction, mailbox: string[]): Promise<number> {
  for (const [place, id] of mailbox.entries()) {
    const { runnable, urgent } = await tx.require(keys.job(id));
    if (!runnable && !urgent) return place;
  }
  return mailbox.length;
}

/** Hands an accepted job to BullMQ. It is stored already, so the reconciler makes up for a failure here. */
export async function announceJob(engine: Engine, job: Job): Promise<void> {
  if (job.state === 'queued') await enqueue(engine, job).catch(() => {});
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
