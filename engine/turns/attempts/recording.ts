import type { Transaction } from '../../core/engine.ts';
import type { Attempt } from '../../model/job.ts';
import type { SubagentJob } from '../../model/job-kinds.ts';
import type { RunOutcome } from '../../model/run.ts';
import type { Subagent } from '../../model/subagent.ts';

/** One transaction that folds a part of an attempt's journal into its job and its subagent. */
export interface Recording<J extends SubagentJob = SubagentJob> {
  tx: Transaction;
  job: J;
  attempt: Attempt;
  subagent: Subagent;
}

/** What a kind of job makes of a run that did its work. A run that failed or was stopped is settled alike for all. */
export type OnSuccess<J extends SubagentJob> = (recording: Recording<J>, outcome: Success) => Promise<void>;

export type Success = Extract<RunOutcome, { end: 'completed' | 'done' | 'found' | 'exited' }>;
