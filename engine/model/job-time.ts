/** When a job worked, and when and on which CLI it spent what it did. */

import type { Usage } from '../../adapters/common/adapter.ts';
import type { JobBase } from './job.ts';
import type { SubagentJob } from './job-kinds.ts';
import { NO_USAGE, usageSince } from './usage.ts';

export type Span = [from: number, to: number];

/** Its attempts, without the times in which one of its questions was open. */
export function workingSpans(job: JobBase, questions: Span[], now: number): Span[] {
  const attempts = job.history.map(({ started_at, ended_at }): Span => [started_at, ended_at]);
  if (job.attempt) attempts.push([job.attempt.started_at, job.finished_at ?? now]);
  return questions.reduce((spans, gap) => spans.flatMap((span) => without(span, gap)), attempts);
}

function without([from, to]: Span, [gapFrom, gapTo]: Span): Span[] {
  const parts: Span[] = [
    [from, Math.min(to, gapFrom)],
    [Math.max(from, gapTo), to],
  ];
  return parts.filter(([start, end]) => end > start);
}

/** Splits a job's usage among its attempts, since a fallback runs on another CLI and a pause may pass midnight. */
export function usageByAttempt(job: SubagentJob, now: number): { cli: string; at: number; usage: Usage }[] {
  const ends = job.history.flatMap(({ cli = job.cli, ended_at, used }) => (used ? { cli, at: ended_at, used } : []));
  ends.push({ cli: job.cli, at: job.finished_at ?? now, used: job.usage });
  return ends
    .map(({ cli, at, used }, index) => ({ cli, at, usage: usageSince(used, ends[index - 1]?.used ?? NO_USAGE) }))
    .filter(({ usage }) => usage.input_tokens || usage.output_tokens || usage.cost_usd);
}
