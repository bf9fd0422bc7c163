/** Follows a job for whoever waits at the command line. */

import { setMaxListeners } from 'node:events';
import type { JobResult, JobSummary } from '../../client/engine.ts';
import { followJob } from '../../client/follow.ts';
import type { WaitOptions } from '../../engine/model/index.ts';
import { askAboutChoices } from '../choices/ask.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { nameOf } from '../terminal/format.ts';
import { LiveArea } from '../terminal/live-area.ts';
import { isTerminal, type Line } from '../terminal/paint.ts';
import { type Previews, previewsFor } from '../terminal/previews.ts';
import { liveStepLines } from '../terminal/run-view.ts';
import { Transcript } from '../terminal/transcript.ts';
import { collapsedLines, expandedLines, headline, type Turn } from '../terminal/turn-view.ts';
import { listenForBackgroundKey } from './background-key.ts';
import { RunFollower } from './run-follower.ts';

/** It outlasts the questions that interrupt a turn. */
interface Progress extends Turn {
  cursor: { batch: number };
  previews: Previews;
  expanded: boolean;
}

/** Gives the result once the job is at rest, or the wait is over. A person at a terminal is asked its questions. */
export async function watchJob(
  invocation: Invocation,
  jobId: string,
  waitOptions: WaitOptions,
): Promise<JobResult & { backgrounded?: true }> {
  const isLive = isTerminal(process.stderr, invocation.env) && !invocation.out.json;
  const deadline = performance.now() + (waitOptions.timeoutMs ?? Number.POSITIVE_INFINITY);
  const left = () => ({ ...waitOptions, timeoutMs: deadline - performance.now() });
  let progress: Progress | undefined;
  for (;;) {
    if (isLive) {
      // This lets a job go on whose answer was only stored, and finds the turn that a steer has joined.
      const { job_id } = await waitFor(invocation, jobId, { timeoutMs: 0 });
      progress ??= {
        prompt: (await invocation.squad.jobs.skim({ job_id, after: Number.MAX_SAFE_INTEGER })).prompt,
        transcript: new Transcript(),
        cursor: { batch: 0 },
        previews: previewsFor(invocation.home, invocation.caller),
        expanded: false,
      };
      const keys = listenForBackgroundKey(left().signal, () => {
        if (progress) progress.expanded = !progress.expanded;
      });
      await showProgress(invocation, job_id, progress, { ...left(), signal: keys.signal }).finally(keys.stop);
      const now = await waitFor(invocation, jobId, { timeoutMs: 0 });
      if (keys.wasPressed()) return { ...now, backgrounded: true };
      if (now.job_id !== job_id) {
        progress = undefined;
        continue;
      }
    }
    const result = await waitFor(invocation, jobId, left());
    const canAsk = isLive && process.stdin.isTTY && result.choices.length > 0;
    if (!canAsk || !(await askAboutChoices(invocation, nameOf(result), result.choices, left()))) return result;
  }
}

async function showProgress({ out, squad }: Invocation, jobId: string, progress: Progress, waitOptions: WaitOptions) {
  let latest: JobSummary | undefined;
  const run = new RunFollower(squad);
  const area = new LiveArea(process.stderr, out.paintNote, (size) => {
    if (!latest) return [];
    const { expanded, previews } = progress;
    const [columns, rows] = [size.columns, Math.max(1, size.rows - 2)];
    const hint = `Ctrl+O ${expanded ? 'collapses' : 'expands'} · Ctrl+B moves it to the background`;
    const hints: Line[] = process.stdin.isRaw ? [{ text: hint, tone: 'dim' }] : [];
    if (run.latest && !expanded) {
      const { steps, phases, usage, reason } = run.latest;
      const last = reason ?? run.lastLine;
      const said: Line[] = last ? [{ text: `  ${last}`, tone: reason ? 'yellow' : 'dim' }] : [];
      return [headline({ ...latest, usage }), ...liveStepLines(steps, phases, rows - 1), ...said, ...hints];
    }
    const body: Line[] = latest.reason
      ? [{ text: `  ${latest.reason}`, tone: 'yellow' }]
      : expanded
        ? expandedLines(progress, columns, rows)
        : collapsedLines(progress, { columns, rows }, previews);
    return [headline(latest), ...body, ...hints];
  });
  try {
    return await followJob(
      squad,
      jobId,
      (job, entries) => {
        latest = job;
        progress.transcript.add(entries);
        run.note(job, entries);
      },
      waitOptions,
      progress.cursor,
    );
  } finally {
    run.stop();
    area.close();
  }
}

/** On a terminal, a line for each job until the function that this gives is called. */
export function showSeveral({ out, env, squad }: Invocation, jobIds: string[]): (() => void) | undefined {
  if (!isTerminal(process.stderr, env) || out.json) return undefined;
  const latest = new Map<string, JobSummary>();
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  const area = new LiveArea(process.stderr, out.paintNote, () =>
    jobIds.flatMap((id) => latest.get(id) ?? []).map((job) => headline(job)),
  );
  for (const id of jobIds) {
    // The wait itself reports a store that fails.
    followJob(squad, id, (job) => latest.set(id, job), { signal: over.signal }).catch(() => {});
  }
  return () => {
    over.abort();
    area.close();
  };
}

/** A job's result once it is at rest, or as it stands when the wait is over. */
export function waitFor(
  invocation: Invocation,
  job_id: string,
  { timeoutMs, signal }: WaitOptions,
): Promise<JobResult> {
  return invocation
    .squadWith({ maxWaitMs: timeoutMs, signal })
    .jobs.wait({ job_id, timeout_ms: Number.MAX_SAFE_INTEGER });
}
