import { setMaxListeners } from 'node:events';
import { oneLine } from '../adapters/text/text.ts';
import type { Engine } from '../engine/core/engine.ts';
import { followJob } from '../engine/core/log.ts';
import { type Job, subagentFields } from '../engine/model/job-kinds.ts';

const MIN_GAP_MS = 500;
/** Some hosts give up on a call that is silent for long. */
const HEARTBEAT_MS = 10_000;
const MESSAGE_CHARS = 200;

/** Tells a host what the jobs behind one call are doing, for as long as the call lasts. */
export class Progress {
  private readonly ended = new AbortController();
  private readonly followed = new Set<string>();
  private timer = setTimeout(() => this.tell(), HEARTBEAT_MS);
  private message = 'Waiting';
  private count = 0;
  private toldAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly send: (step: { progress: number; message: string }) => Promise<void>) {
    setMaxListeners(0, this.ended.signal);
  }

  follow(engine: Engine, jobIds: string[]): void {
    for (const id of jobIds.filter((id) => !this.followed.has(id))) {
      this.followed.add(id);
      // The call itself reports a store that fails.
      followJob(engine, id, (job) => this.note(job), { signal: this.ended.signal }).catch(() => {});
    }
  }

  stop(): void {
    this.ended.abort();
    clearTimeout(this.timer);
  }

  private note(job: Job): void {
    const { state, output } = job;
    const { alias } = subagentFields(job);
    const latest = state === 'running' && output.tail.trim().split('\n').at(-1);
    const message = oneLine(`${alias}: ${latest || state}`, MESSAGE_CHARS);
    if (message === this.message || this.ended.signal.aborted) return;
    this.message = message;
    this.tellIn(this.toldAt + MIN_GAP_MS - performance.now());
  }

  private tellIn(delayMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.tell(), Math.max(0, delayMs));
  }

  private tell(): void {
    this.toldAt = performance.now();
    this.send({ progress: ++this.count, message: this.message }).catch(() => {});
    this.tellIn(HEARTBEAT_MS);
  }
}
