import { type Job as BullJob, DelayedError, UnrecoverableError, WaitingChildrenError, WaitingError } from 'bullmq';
import { preview } from '../../adapters/text/text.ts';
import { isReady, type Job } from '../model/index.ts';
import { keys } from './keys.ts';
import { choiceQueueName } from './queue-names.ts';
import type { Queues } from './queues.ts';
import type { Store } from './store.ts';

/** The delay of a BullMQ job that waits to be promoted, and not for a time. */
export const UNTIL_PROMOTED_MS = 10 * 365 * 86_400_000;
const BOARD_LOG_BATCHES = 500;
const BOARD_LOG_CHARS = 2000;
const BOARD_GAP_MS = 100;

/** One delivery of a job by BullMQ: what Bull Board shows of it, and where it goes when its processor is done. */
export class QueueDelivery {
  readonly jobId: string;
  private readonly unshown: string[] = [];
  private progress?: object;
  private showing?: NodeJS.Timeout;

  constructor(
    private readonly store: Store,
    private readonly queues: Queues,
    private readonly bull: BullJob,
    private readonly token: string,
  ) {
    this.jobId = bull.id ?? '';
  }

  /** Shows progress on Bull Board. Nothing waits for that, and a failure is ignored. */
  show({ state, reason, output }: Job, newOutput: string): void {
    const text = preview(newOutput.trim(), BOARD_LOG_CHARS);
    if (text && output.batches <= BOARD_LOG_BATCHES) this.unshown.push(text);
    this.progress = { state, reason, output_events: output.events, latest: output.tail.slice(-200) };
    if (!this.showing) this.showLatest();
  }

  /** Writes what has come since the last time, and then lets more gather. Each write costs Redis a sync to disk. */
  private showLatest(): void {
    const [text, progress] = [this.unshown.splice(0).join('\n'), this.progress];
    clearTimeout(this.showing);
    this.progress = undefined;
    this.showing = progress && setTimeout(() => this.showLatest(), BOARD_GAP_MS).unref();
    if (text) this.bull.log(text).catch(() => {});
    if (progress) this.bull.updateProgress(progress).catch(() => {});
  }

  /** Ends the delivery as the record says. BullMQ is told by a return or a throw. */
  async release(job: Job): Promise<object> {
    this.showLatest();
    // A crash while it was parked can leave a child behind, and BullMQ would then refuse to finish the job.
    if (this.wasRedelivered && job.state !== 'parked') await this.queues.removeChildren(job);
    switch (job.state) {
      case 'completed':
        return { state: job.state, reply: job.output.tail, usage: job.usage };
      case 'failed':
      case 'timeout':
      case 'cancelled':
        throw Object.assign(new UnrecoverableError(job.error?.message ?? `Cancelled: ${job.reason}`), { stack: '' });
      case 'parked':
        return this.park(job);
      case 'delayed':
        return this.delay(job.retry_at ?? Date.now() + UNTIL_PROMOTED_MS);
      case 'queued':
        return isReady(job) ? this.passOn() : this.delay(Date.now() + UNTIL_PROMOTED_MS);
      case 'running':
        return this.passOn();
    }
  }

  private get wasRedelivered(): boolean {
    return this.bull.attemptsStarted > 1;
  }

  /** Has the job delivered again at that time, after an error in its processor. */
  async tryAgainAt(time: number): Promise<never> {
    await this.bull.moveToDelayed(time, this.token);
    throw new DelayedError();
  }

  private async delay(until: number): Promise<never> {
    await this.bull.moveToDelayed(until, this.token);
    await this.catchUp();
    throw new DelayedError();
  }

  private async passOn(): Promise<never> {
    await this.bull.moveToWait(this.token);
    throw new WaitingError();
  }

  private async park(job: Job): Promise<never> {
    const children = this.queues.get(choiceQueueName(job.host));
    const parent = { id: job.id, queue: this.bull.queueQualifiedName };
    // Answered choices count too, because with `resume: false` the job stays parked though none is pending.
    const open = job.choices.filter(({ taken }) => !taken).map(({ id }) => keys.choice(id));
    for (const { id, kind, question, options, asker } of await this.store.readAll(open)) {
      const data = { question: preview(question), options };
      await children.add(`${kind} ${asker?.alias ?? job.kind}`, data, { jobId: id, parent, delay: UNTIL_PROMOTED_MS });
    }
    // It has no child if it was answered just now, or if the question is that of a job below it.
    if (!(await this.bull.moveToWaitingChildren(this.token))) return this.delay(Date.now() + UNTIL_PROMOTED_MS);
    await this.catchUp();
    throw new WaitingChildrenError();
  }

  /** Syncs the job sooner than the outbox would. An answer, cancel or slot during the move found it still active. */
  private async catchUp(): Promise<void> {
    await this.queues.syncJob(this.store, this.bull.queueName, this.jobId).catch(() => {});
  }
}
