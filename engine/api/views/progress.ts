import { z } from 'zod';
import { iso } from '../../base/index.ts';
import { type Job, statusOf, waitsForAnswer } from '../../model/index.ts';
import { time } from './shapes.ts';

const QUIET_MS = 60_000;
const STALLED_MS = 180_000;

const ACTIONS = {
  not_started: 'send',
  starting: 'wait',
  progressing: 'wait',
  quiet: 'inspect_then_wait',
  possibly_stalled: 'consider_split',
  blocked: 'resolve_block',
  timed_out: 'retry_smaller',
  failed: 'retry_smaller',
  completed: 'none',
};

export const outputCount = z.int().nonnegative().default(0).describe('The progress.output_events that you last saw');

export const progressView = z
  .object({
    assessment: z.enum(Object.keys(ACTIONS) as (keyof typeof ACTIONS)[]),
    recommended_action: z.string(),
    run_active: z.boolean(),
    started_at: time.optional(),
    last_output_at: time.optional(),
    elapsed_ms: z.number().optional(),
    idle_ms: z.number().optional(),
    output_events: z.int(),
    new_output_events: z.int(),
    has_new_output: z.boolean(),
    recent_output_threshold_ms: z.number(),
    stall_suspect_threshold_ms: z.number(),
  })
  .meta({ id: 'Progress' });

export function describeProgress(job: Job, seenEvents = 0, now = Date.now()): z.output<typeof progressView> {
  const { output, started_at, finished_at } = job;
  const running = job.state === 'running';
  // Time spent parked or delayed is not silence.
  const idleMs = running ? now - Math.max(output.last_at ?? 0, job.running_since ?? now) : undefined;
  const assessment = assess(job, idleMs ?? 0);
  const fresh = Math.max(0, output.events - seenEvents);
  return {
    assessment,
    recommended_action: ACTIONS[assessment],
    run_active: running,
    started_at: iso(started_at) ?? undefined,
    last_output_at: iso(output.last_at) ?? undefined,
    elapsed_ms: started_at && (finished_at ?? now) - started_at,
    idle_ms: idleMs,
    output_events: output.events,
    new_output_events: fresh,
    has_new_output: fresh > 0,
    recent_output_threshold_ms: QUIET_MS,
    stall_suspect_threshold_ms: STALLED_MS,
  };
}

function assess(job: Job, idleMs: number): keyof typeof ACTIONS {
  if (waitsForAnswer(job)) return 'blocked';
  if (job.state === 'timeout') return 'timed_out';
  if (job.state === 'failed') return 'failed';
  if (statusOf(job) !== 'running') return job.kind === 'spawn' ? 'not_started' : 'completed';
  // A run is silent while its steps work, and each of those has its own limit on silence.
  if (job.kind === 'workflow') return 'progressing';
  if (idleMs >= STALLED_MS) return 'possibly_stalled';
  if (idleMs >= QUIET_MS) return 'quiet';
  return job.output.events > 0 ? 'progressing' : 'starting';
}
