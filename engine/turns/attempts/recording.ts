import type { Transaction } from '../../core/index.ts';
import type { Attempt, RunOutcome, Subagent, SubagentJob } from '../../model/index.ts';

/** One transaction that folds a part of an attempt's journal into its job and its subagent. */
export interface Recording<J extends SubagentJob = SubagentJob> {
  tx: Transaction;
  job: J;
  attempt: Attempt;
  subagent: Subagent;
}

/** What a kind of job makes of a run that did its work. A run that failed or was stopped is settled alike for all. */
export type OnSuccess<J extends SubagentJob> = (recording: Recording<J>, outcome: Success) => Promise<void>;

type Success = Extract<RunOutcome, { end: 'completed' | 'done' | 'found' | 'exited' }>;
