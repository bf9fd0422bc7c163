import { admit } from '../../engine/core/index.ts';
import type { WorkerContext } from './context.ts';

/**
 * Runs a host's admission whenever it may have work: when a slot is freed, a job joins the line or a limit changes.
 * However many such calls come, one pass is under way and at most one follows. Waiting jobs cause none.
 */
export class Admission {
  private isWanted = false;
  private isUnderWay = false;
  private limits?: string;

  constructor(private readonly context: WorkerContext) {}

  request(): void {
    this.isWanted = true;
    if (!this.isUnderWay) void this.run();
  }

  /** Repeats a pass that failed, or starts one if the limits have changed. The worker calls this at intervals. */
  review(): void {
    const { limits, subagents } = this.context.config();
    const now = JSON.stringify([
      limits.concurrency,
      Object.entries(subagents).map(([cli, own]) => [cli, own?.concurrency]),
    ]);
    if (this.isWanted || now !== this.limits) this.request();
    this.limits = now;
  }

  private async run(): Promise<void> {
    const { engine, config, log, stopping } = this.context;
    this.isUnderWay = true;
    try {
      while (this.isWanted && !stopping.aborted) {
        this.isWanted = false;
        await admit(engine, config());
      }
    } catch (error) {
      this.isWanted = true;
      log.warn({ err: error }, 'admitting failed');
    } finally {
      this.isUnderWay = false;
    }
  }
}
