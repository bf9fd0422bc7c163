import { forgetEnvironment, readEnvironment } from '../../engine/config/index.ts';
import { recordEntries } from '../../engine/core/index.ts';
import {
  type Attempt,
  type CloseJob,
  isFinal,
  type Job,
  type JobOfKind,
  plainOutput,
  type SubagentJob,
} from '../../engine/model/index.ts';
import { keys } from '../../engine/store/index.ts';
import { auditTurn } from '../../engine/turns/index.ts';
import { driveRun } from '../../engine/workflows/index.ts';
import { stopKeeper } from '../keeper/keepers.ts';
import { treeMarker } from '../keeper/protocol.ts';
import { endTree } from '../processes/tree.ts';
import { removeStepJournal } from '../workflows/runtime/journal.ts';
import { Checkout } from '../worktrees/checkout.ts';
import type { WorkerContext } from './context.ts';
import { keepSpare } from './spares.ts';

/** What a worker does for a kind of job, beyond relaying its order to a keeper. Most kinds need nothing here. */
interface Work<J extends Job = Job> {
  /** Does the attempt in the worker itself, and gives the job as it is afterwards. */
  run?(context: WorkerContext, job: J, attempt: Attempt, show: (job: Job, output: string) => void): Promise<J>;
  /** Runs after each attempt that this worker has seen to its end or handed over. Nothing waits for what it starts. */
  afterAttempt?(context: WorkerContext, job: J, attempt: Attempt): void;
  /** Clears up on this host once the job has ended, whether or not it ever ran. */
  afterEnd?(context: WorkerContext, job: J): Promise<void> | void;
}

const WORK: { [Kind in Job['kind']]?: Work<JobOfKind<Kind>> } = {
  turn: {
    afterAttempt(context, job, attempt) {
      if (isFinal(job.state)) auditTurn(context.engine, job).catch(() => {});
      offerSpareAfter(context, job, attempt);
    },
  },
  spawn: {
    afterAttempt: offerSpareAfter,
    afterEnd({ engine }, { state, subagent_id }) {
      if (state !== 'completed') forgetEnvironment(engine.home, subagent_id);
    },
  },
  close: { run: close },
  command: { afterEnd: ({ engine }, { id }) => forgetEnvironment(engine.home, id) },
  workflow: {
    run: ({ engine, stopping }, run, { owner }, show) =>
      driveRun(engine, run, { owner, stopping, onLogged: (now, entries) => show(now, plainOutput(entries)) }),
    async afterEnd({ engine }, { id }) {
      // A worker that died may have left the script's process in the middle of a step.
      await endTree(treeMarker(engine.home, id));
      removeStepJournal(engine.home, id);
      forgetEnvironment(engine.home, id);
    },
  },
};

export function workOf(job: Job): Work {
  return (WORK[job.kind] as Work | undefined) ?? {};
}

/** Starts a spare once a new subagent's first run has gone well, which shows that its setup works. */
function offerSpareAfter(context: WorkerContext, job: SubagentJob, { run }: Attempt): void {
  // A workflow's steps leave no process behind.
  if (run === 1 && job.state === 'completed' && job.parent?.kind !== 'workflow')
    keepSpare(context, job).catch((err) => context.log.warn({ err }, 'no spare was started'));
}

async function close({ engine, log }: WorkerContext, job: CloseJob, { owner }: Attempt): Promise<CloseJob> {
  await stopKeeper(engine.home, job.subagent_id);
  const { worktree } = await engine.store.require(keys.subagent(job.subagent_id));
  if (worktree?.fate) {
    const [{ home }, subagentId] = [engine, job.subagent_id];
    const checkout = new Checkout({ worktree, home, subagentId, env: readEnvironment(home, subagentId) ?? {} });
    // This is tried twice, since the job may be running in another worker too. A directory that stays loses nothing.
    await checkout
      .close()
      .catch(() => checkout.close())
      .catch((error) => log.warn({ job: job.id, err: error }, 'its worktree was not removed'));
  }
  forgetEnvironment(engine.home, job.subagent_id);
  return recordEntries(engine, job, owner, [{ type: 'ended', outcome: { end: 'done' }, worked: 0 }], 0);
}
