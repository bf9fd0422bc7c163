/** A scene is one piece of the night: the requests that it makes, and what the mock CLIs do when they get them. */

import type { JobResult } from '../../../../client/engine.ts';
import type { Squad } from '../../../../client/index.ts';
import { SquadError } from '../../../../engine/base/index.ts';

/** A usage limit pauses a whole CLI, so `mock-limited` has only the job that meets one. */
export const MOCK_CLIS = ['mock', 'mock-b', 'mock-c', 'mock-limited'] as const;
export type MockCli = (typeof MOCK_CLIS)[number];

/** For each phrase of a prompt, the directives that the mock plays. See docs/mock.md. */
export type Cues = Record<string, string[]>;

export interface Setting {
  /** Squad as it is called from within each of the two repositories. */
  shop: Squad;
  docs: Squad;
  hasSandbox: boolean;
  signal?: AbortSignal;
}

export interface Scene {
  cues(cli: MockCli): Cues;
  /** Resolves once the scene's work is in the state that a visitor should find. */
  play(setting: Setting): Promise<unknown>;
}

export const WAIT_MS = 120_000;

/** Waits until a job of either repository has ended or asks something, and fails unless it is then in that state. */
export async function reach({ shop, signal }: Setting, { job_id }: { job_id: string }, state: JobResult['state']) {
  const job = await shop.jobs.wait({ job_id, timeout_ms: WAIT_MS }, { signal });
  if (job.state !== state) throw wentWrong(`job is ${job.state}, not ${state}`, job.error?.message);
  return job;
}

export function wentWrong(what: string, cause?: string | null): SquadError {
  const message = `The demo's ${what}${cause ? `: ${cause}` : '.'}`;
  return new SquadError('internal_error', message, 'Run `squad demo --night` again.');
}

export const read = (files: Record<string, string>, path: string) => `tool Read ${path} | ${files[path]}`;
export const edit = (path: string, old: string, text: string) => `edit ${path} ${old} ==> ${text}`;
export const create = (path: string, text: string) => `edit ${path} ==> ${text}`;

/** Reports a made-up cost and context size, with token counts to match. */
export function spend(dollars: number, contextTokens: number): string[] {
  const [input, output] = [contextTokens * 3, Math.round(dollars * 9000)];
  return [`usage ${input} ${contextTokens * 2} ${output}`, `context ${contextTokens} 200000`, `cost ${dollars}`];
}
