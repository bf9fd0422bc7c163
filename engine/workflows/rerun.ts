/** A rerun is a new run that starts with those of an earlier run's results that still hold. */

import { isWider } from '../../adapters/catalog.ts';
import { listed } from '../../adapters/text/text.ts';
import { argumentNamed, SquadError, stepTo } from '../base/index.ts';
import type { Engine } from '../core/index.ts';
import {
  type Caller,
  existingDirectory,
  isFinal,
  type Job,
  type Step,
  type Subagent,
  stepName,
  stepsBegun,
  type WorkflowJob,
} from '../model/index.ts';
import { keys, type Store } from '../store/index.ts';
import { acceptRun, type RunDraft } from './accept.ts';
import { dryRun } from './rehearse.ts';
import { findStep, stepsToKeep } from './replay/keep.ts';
import { readProgram, readSteps } from './run/records.ts';
import { childrenOf } from './source/catalog.ts';
import { programOfFile, programOfScript } from './source/program.ts';
import { type RunOptions, termsOf } from './terms.ts';

interface RerunRequest extends RunOptions {
  /** The step to repeat, with all that began after it had ended. */
  from?: string;
  /** Read the workflow's files again. */
  latest?: boolean;
  /** A corrected script, in the place of the stored one. */
  script?: string;
}

export async function draftRerun(
  engine: Engine,
  caller: Caller,
  run: WorkflowJob,
  request: RerunRequest,
): Promise<RunDraft> {
  const { store } = engine;
  const { seed, budget } = run;
  // Its newest rerun has all that it had and more, and what that one has done must not be done again.
  const { latest_run = run.id } = await store.require(keys.session(run.session_id));
  const newest = (await store.read(keys.run(latest_run))) ?? run;
  checkRunEnded(newest);
  if (run.host !== engine.host)
    throw new SquadError('validation_error', `${run.id} ran on ${run.host}.`, 'Run it again there.');
  const cwd = existingDirectory(caller, run.cwd);
  // A profile that only a person could grant is narrowed again if someone else asks for the rerun.
  const terms = termsOf(engine, caller, cwd, {
    cli: request.cli ?? run.cli,
    profile: request.profile ?? run.profile?.level,
    max_cost_usd: request.max_cost_usd ?? budget.cost_usd,
    max_tokens: request.max_tokens ?? budget.output_tokens,
    max_agents: request.max_agents ?? run.max_agents,
  });
  // Nor does a person's rerun widen what someone else's run was held to, unless they name a profile.
  if (request.profile === undefined) {
    if (isWider(terms.level, run.level)) terms.level = run.level;
    if (terms.profile && !run.profile?.is_granted) terms.profile.is_granted = undefined;
  }
  const isLatest = request.latest === true || request.script !== undefined;
  const [steps, results, args, source] = await Promise.all([
    readSteps(store, newest.id),
    store.fields(keys.stepResults(newest.id)),
    store.plain(keys.runArguments(run.id)),
    isLatest ? latestSource(engine, { cwd, env: caller.env }, run, request.script) : storedSource(store, newest),
  ]);
  const subagents = await subagentsOf(store, steps);
  const rerun = {
    from: request.from === undefined ? undefined : findStep(steps, request.from, newest.id),
    isLatest,
    isEdited:
      source.program.hash !== newest.workflow.hash ||
      [...source.children].some(([ref, { hash }]) => newest.children[ref] !== hash),
    closed: new Set([...subagents].flatMap(([id, subagent]) => (!subagent || subagent.closed_at ? id : []))),
    isComplete: newest.state === 'completed',
  };
  const keeping = (kept: Step[]): RunDraft => {
    const clock_start = kept.length > 0 ? newest.clock_start : engine.now();
    return { ...source, args, terms, seed, clock_start, earlier: { run: newest, steps: kept, results } };
  };
  let kept = stepsToKeep(steps, rerun);
  if (rerun.isEdited && kept.some(({ subagent_id = '' }) => rerun.closed.has(subagent_id))) {
    // Only playing the edited code tells whether it has new calls for a conversation that is over.
    const { steps: played } = await dryRun(engine, caller, keeping(kept));
    const outgrown = new Set(played.flatMap(({ is_kept, subagent_id = '' }) => (is_kept ? [] : subagent_id)));
    kept = stepsToKeep(steps, { ...rerun, outgrown });
  }

  const origin = newest.id === run.id ? run.id : `${newest.id}, the newest rerun of ${run.id}`;
  terms.notices.unshift(keptNotice(origin, steps, kept, rerun.isEdited), ...appliedNotices(subagents, kept));
  return keeping(kept);
}

function keptNotice(origin: string, steps: Step[], kept: Step[], isEdited: boolean): string {
  if (isEdited) return `The workflow has changed. Its calls that are the same keep what still holds of ${origin}.`;
  const keptIds = new Set(kept.map(({ id }) => id));
  const repeated = stepsBegun(steps).filter(({ id }) => !keptIds.has(id));
  const repeats = repeated.length > 0 ? `, and repeats ${listed(repeated.map(stepName), 5)}` : '';
  return `It keeps ${kept.length} of the results of ${origin}${repeats}.`;
}

/** Tells of the conversations that begin anew though their work has been applied. */
function appliedNotices(subagents: Map<string, Subagent | undefined>, kept: Step[]): string[] {
  const goingOn = new Set(kept.map(({ subagent_id }) => subagent_id));
  const aliases = [...subagents].flatMap(([id, subagent]) =>
    subagent?.worktree?.applied && !goingOn.has(id) ? `"${subagent.alias}"` : [],
  );
  if (aliases.length === 0) return [];
  return [
    `The work of ${listed(aliases, 5)} is in your checkout already. Its conversation begins anew, on top of that.`,
  ];
}

export async function acceptRerun(
  engine: Engine,
  caller: Caller,
  run: WorkflowJob,
  request: RerunRequest,
): Promise<Job> {
  return acceptRun(engine, caller, await draftRerun(engine, caller, run, request));
}

async function storedSource(store: Store, run: WorkflowJob) {
  const children = Object.entries(run.children).map(
    async ([ref, hash]) => [ref, await readProgram(store, run, hash)] as const,
  );
  return { program: await readProgram(store, run, run.workflow.hash), children: new Map(await Promise.all(children)) };
}

async function latestSource(engine: Engine, asker: Pick<Caller, 'cwd' | 'env'>, run: WorkflowJob, script?: string) {
  const { file } = run.workflow;
  const program =
    script === undefined ? file && (await programOfFile(engine.ports.workflows, file)) : await programOfScript(script);
  if (program) return { program, children: await childrenOf(engine, asker, program) };
  throw new SquadError(
    'validation_error',
    `The script of ${run.id} came in a call, so it has no file to read again.`,
    `Leave ${argumentNamed('latest')} out. A tool call or a program can give the corrected script in its place.`,
  );
}

/** The subagents of these steps' handles, by their ids. One that has been pruned is undefined. */
async function subagentsOf(store: Store, steps: Step[]): Promise<Map<string, Subagent | undefined>> {
  const ids = new Set(steps.flatMap(({ handle, subagent_id }) => (handle && subagent_id) || []));
  return new Map(await Promise.all([...ids].map(async (id) => [id, await store.read(keys.subagent(id))] as const)));
}

function checkRunEnded({ id, state }: Job): void {
  if (isFinal(state)) return;
  const [wait, cancel] = [stepTo('jobs.wait', { job_id: id }), stepTo('jobs.cancel', { job_id: id })];
  throw new SquadError(
    'validation_error',
    `${id} has not ended, so nothing was run again.`,
    `Use ${wait} or ${cancel} first.`,
    'conflict',
  );
}
