/** How plans plug into core: two kinds of job, and the plan as the parent of its tasks' jobs. */

import { end, hostSlot, type JobKind, move, type ParentKind } from '../core/index.ts';
import type { TaskJob } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { beginRun, recorder, runOrder } from '../turns/index.ts';
import { advancePlan } from './advance.ts';
import { keepFindings } from './evidence.ts';
import { closingQuestion } from './report.ts';

/** Checks the work of a task, in its subagent's keeper. */
export const CHECK: JobKind<TaskJob> = {
  slots: ({ host, depth }) => [hostSlot(host, depth)],
  begin: beginRun,
  order: async (engine, job, attempt) => ({ ...(await runOrder(engine, job, attempt)), chore: job.chore }),
  record: recorder(async (recording, outcome) => {
    const problem = outcome.end === 'found' ? await keepFindings(recording, outcome.result) : undefined;
    return problem ? end(recording, 'fail', '', problem) : move(recording.tx, recording.job, 'complete');
  }),
};

/** Merges a task into the result. It needs no slot: merges run one at a time, and must not wait for a long turn. */
export const INTEGRATE: JobKind<TaskJob> = { ...CHECK, slots: () => [] };

export const PLAN: ParentKind = {
  look: advancePlan,
  live: (store, host) => store.members(keys.livePlans(host)),
  childMoved: (tx, { id }, { session_id }) => tx.emit({ type: 'plan', plan_id: id, session_id }),
  questionIn: closingQuestion,

  /** Stops holding the plan's new jobs, now that someone has let a restored one go on. */
  async childReleased(tx, { id }) {
    const plan = await tx.read(keys.plan(id));
    if (plan) plan.restored = undefined;
  },
};
