import type { JobSummary } from '../../client/engine.ts';
import type { ResultOf, Squad } from '../../client/index.ts';
import { type LogEntry, PHASE_MARK } from '../../engine/model/index.ts';

/** While a run is at work its steps change without a word from the run, as when one gets its slot. So they are read at this pace. */
const READ_EVERY_MS = 500;

/** Keeps the steps of a watched job up to date, if that is a workflow's run. */
export class RunFollower {
  latest?: ResultOf<'workflows.show'>;
  /** The last line that its script has logged. */
  lastLine?: string;
  private timer?: NodeJS.Timeout;
  private isReading = false;
  private job?: JobSummary;

  constructor(private readonly squad: Squad) {}

  note(job: JobSummary, entries: LogEntry[]): void {
    if (job.kind !== 'workflow') return;
    const lines = entries.flatMap((entry) => (entry.type === 'text' ? entry.text.trim().split('\n') : []));
    this.lastLine = lines.findLast((line) => !line.startsWith(PHASE_MARK)) ?? this.lastLine;
    this.job = job;
    if (!this.timer) void this.read();
    this.timer ??= setInterval(() => void this.read(), READ_EVERY_MS);
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private async read(): Promise<void> {
    const { job, latest } = this;
    const isAsleep = job?.state === 'delayed' && latest?.retry_at === job.retry_at;
    if (!job || this.isReading || isAsleep) return;
    this.isReading = true;
    // The wait itself reports a store that fails.
    this.latest = await this.squad.workflows.show({ job_id: job.job_id }).catch(() => latest);
    this.isReading = false;
  }
}
