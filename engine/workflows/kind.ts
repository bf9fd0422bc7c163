/** How workflows plug into core: a run as a kind of job, and as the parent of its steps' jobs. */

import { stepTo } from '../base/index.ts';
import {
  cancelBelow,
  type JobKind,
  markForEviction,
  move,
  newAttempt,
  type ParentKind,
  releaseJob,
  type Transaction,
} from '../core/index.ts';
import { hasSubagent, isFinal, scopes, type WorkflowJob, waitsForAnswer, waitsForRetry } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { acceptRerun } from './rerun.ts';
import { ceaseAsking } from './run/finish.ts';

/** A run takes no slot, since it only waits for its steps. It has no keeper: its processor plays its script. */
export const WORKFLOW: JobKind<WorkflowJob> = {
  slots: () => [],
  async begin(tx, run) {
    run.wake_at = undefined;
    run.attempt ??= newAttempt(tx, 1);
    if (!run.restored) return;
    // Whoever retries a run that came from a backup means its steps too.
    run.restored = undefined;
    for (const id of await tx.store.members(keys.children(run.id))) await releaseJob(tx, id);
  },
  async answered(tx, run) {
    ceaseAsking(tx, run);
    await wake(tx, run);
  },
  /** For a run that was ended without its processor, which would have stopped its steps first. */
  async ended(tx, run) {
    await cancelBelow(tx, run);
  },
  retry: (engine, caller, run) => acceptRerun(engine, caller, run, {}),
  news(run) {
    const who = `${run.id} (the workflow ${run.workflow.name})`;
    const wait = stepTo('jobs.wait', { job_id: run.id });
    if (waitsForAnswer(run)) return `${who} waits for an answer. ${wait} shows the question.`;
    if (run.error) return `${who} has failed (${run.error.code}). ${wait} tells why.`;
    return run.state === 'completed' ? `${who} has finished. ${wait} gives its output.` : undefined;
  },
};

export const RUN: ParentKind = {
  /** Lets a parked run go on when its time has come. All else wakes a run in the transaction that causes it. */
  look: (engine, id) =>
    engine.transact(async (tx) => {
      const run = await tx.read(keys.run(id));
      if (run?.state !== 'parked' || run.wake_at === undefined) return;
      if (run.wake_at <= tx.now) await move(tx, run, 'resume');
      else tx.wake(run.host, 'workflow', id, run.wake_at);
    }),
  async live(store, host) {
    const parked = await store.readAll((await store.ids(keys.jobs(scopes.all, 'parked'))).map(keys.job));
    return parked.filter((job) => job.kind === 'workflow' && job.host === host).map(({ id }) => id);
  },
  async childMoved(tx, { id }, child) {
    // Its CLI leaves at once, or a thousand calls would leave as many as may stay warm. A later turn resumes it.
    if (isFinal(child.state) && hasSubagent(child)) markForEviction(tx, { host: child.host, id: child.subagent_id });
    const run = await tx.read(keys.run(id));
    if (!run || isFinal(run.state)) return;
    const others = run.parked_children?.filter((other) => other !== child.id) ?? [];
    const parked = child.state === 'parked' ? [...others, child.id] : others;
    run.parked_children = parked.length > 0 ? parked : undefined;
    ceaseAsking(tx, run);
    if (child.state !== 'delayed') await wake(tx, run);
  },
  async childReleased(tx, { id }) {
    await releaseJob(tx, id);
  },
};

/** Has a resting run played again. One that was restored from a backup waits until someone retries it. */
async function wake(tx: Transaction, run: WorkflowJob): Promise<void> {
  if (run.state === 'parked' || (run.state === 'delayed' && !waitsForRetry(run))) await move(tx, run, 'resume');
}
