import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '../../adapters/process/within.ts';
import { messageOf } from '../../engine/base/index.ts';
import type { Log } from '../processes/log.ts';
import { lastLine } from '../tools/run-tool.ts';

/** A process that lived this long was not in a crash loop. */
const STEADY_MS = 2000;
const FREE_RESTARTS = 3;
const MAX_BACKOFF_MS = 5000;
const OUTPUT_LINGERS_MS = 100;

/** One child process that is started again whenever it dies. What it prints goes to the log. */
export class KeptProcess {
  /** Why the latest start ended by itself, as opposed to being killed. Cleared by the next start. */
  failure?: string;
  private child?: ChildProcess;
  private readonly stopping = new AbortController();
  private backingOff?: AbortController;
  private readonly ended: Promise<void>;

  constructor(
    private readonly start: () => Promise<ChildProcess>,
    private readonly log: Log,
  ) {
    this.ended = this.keepRunning();
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Cuts short the wait before the next start. */
  retryNow(): void {
    this.failure = undefined;
    this.backingOff?.abort();
  }

  /** With no grace, it gets no chance to tidy up. */
  async stop(graceMs: number): Promise<void> {
    this.stopping.abort();
    this.backingOff?.abort();
    this.child?.kill(graceMs > 0 ? 'SIGTERM' : 'SIGKILL');
    await within(graceMs, this.ended);
    this.child?.kill('SIGKILL');
    await this.ended;
  }

  private async keepRunning(): Promise<void> {
    const { signal } = this.stopping;
    for (let crashes = 0; !signal.aborted; ) {
      const began = performance.now();
      this.failure = undefined;
      this.failure = await this.runOnce().catch(messageOf);
      if (signal.aborted) return;
      crashes = performance.now() - began < STEADY_MS ? crashes + 1 : 0;
      const backoff = crashes > FREE_RESTARTS ? Math.min(MAX_BACKOFF_MS, 50 * 2 ** (crashes - FREE_RESTARTS)) : 0;
      this.log.warn({ failure: this.failure, backoff }, 'it ended, and will be started again');
      this.backingOff = new AbortController();
      await sleep(backoff, undefined, { signal: this.backingOff.signal }).catch(() => {});
    }
  }

  private async runOnce(): Promise<string | undefined> {
    const child = await this.start();
    this.child = child;
    if (this.stopping.signal.aborted) child.kill('SIGKILL');
    let said = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => {
        said = lastLine(text) || said;
        this.log.info({ child: child.pid }, text.trimEnd());
      });
    }
    const drained = new Promise((resolve) => child.once('close', resolve));
    try {
      const code = await new Promise((resolve, reject) => child.once('exit', resolve).on('error', reject));
      if (code === null || code === 0) return undefined;
      await within(OUTPUT_LINGERS_MS, drained);
      return said || `it ended with code ${code}`;
    } finally {
      this.child = undefined;
    }
  }
}
