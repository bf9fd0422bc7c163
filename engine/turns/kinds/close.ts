import { type JobKind, move } from '../../core/index.ts';
import type { CloseJob } from '../../model/index.ts';
import { recorder } from '../attempts/record.ts';
import { beginRun } from '../attempts/start.ts';

/** The job that closes a subagent. It has no order, since its worker ends the keeper instead of telling it anything. */
export const CLOSE: JobKind<CloseJob> = {
  slots: () => [],
  begin: beginRun,
  record: recorder(({ tx, job }) => move(tx, job, 'complete')),
  isCleanup: true,
};
