import type { Transaction } from '../../core/index.ts';
import type { Attempt, RunOutcome, Subagent, SubagentJob } from '../../model/index.ts';

/**
 * The records that are open while a part of a keeper's journal is stored. Whatever handles a journal event or the end
 * of an attempt receives this, and changes the job and the subagent in place. All is committed together in `tx`.
 */
export interface Recording<J extends SubagentJob = SubagentJob> {
  tx: Transaction;
  job: J;
  attempt: Attempt;
  subagent: Subagent;
}

/** Handles a run that did its work, for one kind of job. A failed or stopped run is settled alike for all kinds. */
export type OnSuccess<J extends SubagentJob> = (recording: Recording<J>, outcome: Success) => Promise<void>;

type Success = Extract<RunOutcome, { end: 'completed' | 'done' | 'found' | 'exited' }>;
