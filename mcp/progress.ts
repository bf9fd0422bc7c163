import { setMaxListeners } from 'node:events';
import { oneLine } from '../adapters/text/text.ts';
import type { JobSummary } from '../client/engine.ts';
import { followJob } from '../client/follow.ts';
import type { Squad } from '../client/index.ts';
import { type LogEntry, plainOutput } from '../engine/model/index.ts';

const MIN_GAP_MS = 500;
/** How often progress is repeated, since some main agents give up on a call that is silent for long. */
const HEARTBEAT_MS = 10_000;
const MESSAGE_CHARS = 200;
const TAIL_CHARS = 1000;

/** Tells a main agent what the jobs behind one call are doing, for as long as the call lasts. */
export class Progress {
  private readonly ended = new AbortController();
  private readonly followed = new Set<string>();
  /** The end of what each job has printed. */
  private readonly tails = new Map<string, string>();
  private timer = setTimeout(() => this.tell(), HEARTBEAT_MS);
  private message = 'Waiting';
  private count = 0;
  private toldAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly send: (step: { progress: number; message: string }) => Promise<void>) {
    setMaxListeners(0, this.ended.signal);
  }

  follow(squad: Squad, jobIds: string[]): void {
    for (const id of jobIds.filter((id) => !this.followed.has(id))) {
      this.followed.add(id);
      // An error is ignored here, because the call itself reports a store that fails.
      followJob(squad, id, (job, entries) => this.note(job, entries), { signal: this.ended.signal }).catch(() => {});
    }
  }

  stop(): void {
    this.ended.abort();
    clearTimeout(this.timer);
  }

  private note({ job_id, alias, workflow, kind, state }: JobSummary, entries: LogEntry[]): void {
    const tail = ((this.tails.get(job_id) ?? '') + plainOutput(entries)).slice(-TAIL_CHARS);
    this.tails.set(job_id, tail);
    const latest = state === 'running' && tail.trim().split('\n').at(-1);
    const message = oneLine(`${alias ?? workflow ?? kind}: ${latest || state}`, MESSAGE_CHARS);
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
