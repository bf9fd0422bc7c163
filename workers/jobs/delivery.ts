/** The BullMQ side of a processor: what Bull Board shows, and where the delivery goes when the processor is done. */
import { type Job as BullJob, DelayedError, UnrecoverableError, WaitingChildrenError, WaitingError } from 'bullmq';
import { preview } from '../../adapters/text/text.ts';
import type { Engine } from '../../engine/core/engine.ts';
import type { Job } from '../../engine/model/job.ts';
import type { JournalEntry } from '../../engine/model/run.ts';
import { keys } from '../../engine/store/keys.ts';
import { choiceQueueName, reschedule, UNTIL_PROMOTED_MS } from '../../engine/store/schedule.ts';

const BOARD_LOG_BATCHES = 500;
const BOARD_LOG_CHARS = 2000;

export class QueueDelivery {
  constructor(
    private readonly engine: Engine,
    private readonly bull: BullJob,
    private readonly token: string,
  ) {}

  /** For the board only, so nothing waits for it and a failure is of no account. */
  show(job: Job, entries: JournalEntry[] = [], state: string = job.state): void {
    const lines = entries.map((entry) =>
      entry.type === 'text' ? entry.text : entry.type === 'tool_start' ? `\n[${entry.name}] ${entry.summary}\n` : '',
    );
    const text = lines.join('').trim();
    if (text && job.output.batches <= BOARD_LOG_BATCHES) this.bull.log(preview(text, BOARD_LOG_CHARS)).catch(() => {});
    this.bull
      .updateProgress({
        state,
        reason: job.reason,
        output_events: job.output.events,
        latest: job.output.tail.slice(-200),
      })
      .catch(() => {});
  }

  /** Ends the processor as the record says. BullMQ is told by a return or a throw. */
  async release(job: Job): Promise<object> {
    switch (job.state) {
      case 'completed':
        return { state: job.state, reply: job.output.tail, usage: job.usage };
      case 'failed':
      case 'timeout':
      case 'cancelled':
        throw Object.assign(new UnrecoverableError(job.error?.message ?? `Cancelled: ${job.reason}`), {
          stack: job.error?.hint ?? '',
        });
      case 'parked':
        return this.park(job);
      case 'delayed':
        return this.delay(job.retry_at ?? Date.now() + UNTIL_PROMOTED_MS);
      case 'queued':
        return job.runnable ? this.passOn() : this.delay(Date.now() + UNTIL_PROMOTED_MS);
      case 'running':
        return this.passOn();
    }
  }

  async delay(until: number): Promise<never> {
    await this.bull.moveToDelayed(until, this.token);
    await this.catchUp();
    throw new DelayedError();
  }

  private async passOn(): Promise<never> {
    await this.bull.moveToWait(this.token);
    throw new WaitingError();
  }

  private async park(job: Job): Promise<never> {
    const children = (await this.engine.queues()).get(choiceQueueName(job.host));
    const parent = { id: job.id, queue: this.bull.queueQualifiedName };
    // Answered ones too: with `resume: false` the job stays parked though none is pending.
    const open = job.choices.filter(({ taken }) => !taken).map(({ id }) => keys.choice(id));
    for (const { id, kind, question, options } of await this.engine.store.readAll(open)) {
      await children.add(
        `${kind} ${job.alias}`,
        { question: preview(question), options },
        { jobId: id, parent, delay: UNTIL_PROMOTED_MS },
      );
    }
    if (!(await this.bull.moveToWaitingChildren(this.token))) return this.passOn();
    await this.catchUp();
    throw new WaitingChildrenError();
  }

  /** An answer or a cancel that came during the move found the job still active, and could not wake it. */
  private catchUp(): Promise<void> {
    return reschedule(this.engine, this.bull.id ?? '').catch(() => {});
  }
}
