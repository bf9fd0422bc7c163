/** Follows a job for whoever waits at the command line. */

import { setMaxListeners } from 'node:events';
import { promptStart } from '../../engine/api/read-turn.ts';
import { type JobResult, type JobSummary, summarizeJob } from '../../engine/api/views/job.ts';
import { awaitResult, jobToWaitFor } from '../../engine/api/wait.ts';
import type { Engine } from '../../engine/core/engine.ts';
import { followJob } from '../../engine/core/log.ts';
import { asTurn } from '../../engine/model/job-kinds.ts';
import type { WaitOptions } from '../../engine/store/feed.ts';
import { askAboutChoices } from '../choices/ask.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { LiveArea } from '../terminal/live-area.ts';
import { isTerminal, type Line } from '../terminal/paint.ts';
import { type Previews, previewsFor } from '../terminal/previews.ts';
import { Transcript } from '../terminal/transcript.ts';
import { collapsedLines, expandedLines, headline, type Turn } from '../terminal/turn-view.ts';
import { listenForBackgroundKey } from './background-key.ts';

/** It outlasts the questions that interrupt a turn. */
interface Progress extends Turn {
  cursor: { batch: number };
  previews: Previews;
  expanded: boolean;
}

/** Gives the result once the job is at rest, or patience ends. A person at a terminal is asked its questions. */
export async function watchJob(
  invocation: Invocation,
  jobId: string,
  waitOptions: WaitOptions,
): Promise<JobResult & { backgrounded?: true }> {
  const { engine, caller } = await invocation.connect();
  const isLive = isTerminal(process.stderr, invocation.env) && !invocation.out.json;
  const deadline = performance.now() + (waitOptions.timeoutMs ?? Number.POSITIVE_INFINITY);
  const left = () => ({ ...waitOptions, timeoutMs: deadline - performance.now() });
  let progress: Progress | undefined;
  for (;;) {
    let job = await jobToWaitFor(engine, caller, jobId);
    if (isLive) {
      progress ??= {
        prompt: await promptStart(engine, job),
        transcript: new Transcript(),
        cursor: { batch: 0 },
        previews: previewsFor(invocation.home, caller),
        expanded: false,
      };
      const keys = listenForBackgroundKey(left().signal, () => {
        if (progress) progress.expanded = !progress.expanded;
      });
      job = await showProgress(invocation, engine, job.id, progress, { ...left(), signal: keys.signal }).finally(
        keys.stop,
      );
      if (keys.wasPressed())
        return { ...(await awaitResult(engine, caller, job, { timeoutMs: 0 })), backgrounded: true };
      if (asTurn(job)?.joined) continue;
    }
    const result = await awaitResult(engine, caller, job, left());
    const canAsk = isLive && process.stdin.isTTY && result.choices.length > 0;
    if (!canAsk || !(await askAboutChoices(invocation, result.alias, result.choices, left()))) return result;
  }
}

async function showProgress(
  { out }: Invocation,
  engine: Engine,
  jobId: string,
  progress: Progress,
  waitOptions: WaitOptions,
) {
  let latest: JobSummary | undefined;
  const area = new LiveArea(process.stderr, out.paintNote, (size) => {
    if (!latest) return [];
    const { expanded, previews } = progress;
    const [columns, rows] = [size.columns, Math.max(1, size.rows - 2)];
    const hint = `Ctrl+O ${expanded ? 'collapses' : 'expands'} · Ctrl+B moves it to the background`;
    const body: Line[] = latest.reason
      ? [{ text: `  ${latest.reason}`, tone: 'yellow' }]
      : expanded
        ? expandedLines(progress, columns, rows)
        : collapsedLines(progress, { columns, rows }, previews);
    return [headline(latest), ...body, ...(process.stdin.isRaw ? [{ text: hint, tone: 'dim' } as Line] : [])];
  });
  try {
    return await followJob(
      engine,
      jobId,
      (job, entries) => {
        latest = summarizeJob(job);
        progress.transcript.add(entries);
      },
      waitOptions,
      progress.cursor,
    );
  } finally {
    area.close();
  }
}

/** On a terminal, a line for each job until the function that this gives is called. */
export function showSeveral({ out, env }: Invocation, engine: Engine, jobIds: string[]): (() => void) | undefined {
  if (!isTerminal(process.stderr, env) || out.json) return undefined;
  const latest = new Map<string, JobSummary>();
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  const area = new LiveArea(process.stderr, out.paintNote, () =>
    jobIds.flatMap((id) => latest.get(id) ?? []).map((job) => headline(job)),
  );
  for (const id of jobIds) {
    // The wait itself reports a store that fails.
    followJob(engine, id, (job) => latest.set(id, summarizeJob(job)), { signal: over.signal }).catch(() => {});
  }
  return () => {
    over.abort();
    area.close();
  };
}
