/** Adds a plan, or tasks to a live one. All of it is checked before any of it is stored. */

import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { operation } from '../api/operation.ts';
import { describePlan, summarizeTasks } from '../api/views/plan.ts';
import { checkRoomForWork } from '../base/disk.ts';
import { SquadError } from '../base/errors.ts';
import type { Fault } from '../base/input/conform.ts';
import { listFaults, validate } from '../base/input/validate.ts';
import { parseYaml, type Yaml } from '../base/input/yaml.ts';
import { repositoryOf } from '../base/repository.ts';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { environmentFor } from '../config/setup/clis.ts';
import type { Engine, Transaction } from '../core/engine.ts';
import { senderOf } from '../core/notices.ts';
import { storeSession } from '../core/sessions.ts';
import { type Caller, refuseReadOnly, refuseSubagent } from '../model/caller.ts';
import { jobSettingsOf } from '../model/job.ts';
import { type Plan, planId, resultBranch } from '../model/plan.ts';
import { graphFaults, type PlanSpec, planSchema, withDefaults } from '../model/plan-spec.ts';
import { scopes } from '../model/scopes.ts';
import { keys } from '../store/keys.ts';
import { guardOf } from '../turns/subagents/context-guard.ts';
import { snapshotNotices, takeSnapshot } from '../turns/worktrees/snapshot.ts';
import { PlanChange } from './change.ts';
import { defineTasks } from './define.ts';
import { savePlanEnvironment } from './environment.ts';
import { actorOf } from './find.ts';
import { resultRecordOf } from './result.ts';
import { isFinished } from './schedule.ts';
import { storeTasks } from './store-tasks.ts';

const PROSE = ['title', 'objective', 'acceptance'];

/** The plan is checked here, so that its faults are worded as those of a plan's file are. */
export const addTasks = operation(z.looseObject({}), (engine, caller, args) => {
  const refusal = (faults: Fault[]) =>
    new SquadError(
      'validation_error',
      listFaults(faults, () => ''),
      'Correct the plan and add it again. Nothing was stored.',
    );
  const result = validate(planSchema, args, { hasPlaceholders: true });
  if (result.faults) throw refusal(result.faults);
  return add(engine, caller, { value: result.value, refusal });
});

/** `source` names the text in messages, and `name` takes the place of the plan's own. */
export const addPlanText = operation(
  z.object({
    text: z.string(),
    source: z.string(),
    profile: z.string().optional(),
    name: planSchema.shape.plan.optional(),
  }),
  (engine, caller, { text, source, profile, name }) => {
    const schema = name ? planSchema.extend({ plan: planSchema.shape.plan.default(name) }) : planSchema;
    const { value, refusal } = parseYaml(text, schema, { name: source, code: 'validation_error', prose: PROSE });
    return add(engine, caller, { value: { ...value, plan: name ?? value.plan }, refusal }, profile);
  },
);

async function add(engine: Engine, caller: Caller, { value: spec, refusal }: Yaml<PlanSpec>, profile?: string) {
  refuseSubagent(caller, 'add a plan');
  refuseReadOnly(caller, 'add a plan');
  checkRoomForWork(engine.home);
  const repository = repositoryOf(caller.cwd);
  const id = planId(engine.host, repository, spec.plan);
  const known = await engine.store.read(keys.plan(id));
  const tasks = spec.tasks.map((task) => withDefaults(task, spec.defaults));
  const checkGraph = (plan?: Plan) => {
    const faults = graphFaults(tasks, plan?.nodes ?? []);
    if (faults.length > 0) throw refusal(faults);
  };
  checkGraph(known);

  const { config, notices } = loadConfig(engine.home, caller.cwd, caller.env);
  const env = environmentFor(caller.env, config);
  const snapshot = known ?? (await takeSnapshot(engine, repository, env, config));
  if (!known) notices.push(...snapshotNotices(snapshot));
  const texts = new Map<string, string>();
  const granted = caller.isPerson ? profile : undefined;
  const stage = { config, repository, rubric: spec.rubric ?? known?.rubric, texts, notices, granted };
  const definitions = await defineTasks(engine, caller, stage, tasks, refusal);
  if (!known) await engine.ports.git.freeBranch({ repository, env }, resultBranch({ name: spec.plan }), snapshot.base);
  const place = { id, repository, nodes: known?.nodes ?? [] };
  notices.push(...(await savePlanEnvironment(engine, caller, config, place, definitions)));

  const { plan, added, changed } = await engine.transact(async (tx) => {
    const stored = await tx.read(keys.plan(id));
    checkGraph(stored);
    const plan = stored ?? newPlan(tx, engine, caller, { ...snapshot, id, name: spec.plan }, config);
    const change = new PlanChange(tx, plan);
    const terms = {
      checks: spec.checks ?? plan.checks,
      budget: spec.budget ?? plan.budget,
      concurrency: spec.concurrency ?? plan.concurrency,
      rubric: spec.rubric ?? plan.rubric,
    };
    const isRetermed = !isDeepStrictEqual(terms, {
      checks: plan.checks,
      budget: plan.budget,
      concurrency: plan.concurrency,
      rubric: plan.rubric,
    });
    const { added, changed } = await storeTasks(change, definitions, actorOf(caller), refusal);
    if (added.length + changed.length > 0 || isRetermed) {
      for (const [textId, text] of texts) tx.set(keys.text(textId), text);
      Object.assign(plan, terms, { settings: jobSettingsOf(config), worktree: config.worktree });
      if (!caller.isPerson) plan.has_unread_commands = true;
      const news = [
        added.length > 0 && `added ${added.join(', ')}`,
        changed.length > 0 && `changed ${changed.join(', ')}`,
        stored && isRetermed && 'changed its terms',
      ];
      change.log({
        actor: actorOf(caller),
        kind: 'plan',
        summary: news.filter(Boolean).join('; '),
        revision: plan.head,
      });
    }
    plan.sender = senderOf(engine, caller) ?? plan.sender;
    change.finish(true);
    return { plan, added, changed };
  });
  // Only now, since another call may have stored the plan with its own snapshot. A merge makes up for a crash here.
  await engine.ports.git.placeResult({ repository, env }, resultRecordOf(plan)).catch(() => {});
  if (plan.paused) notices.push(`The plan is paused. \`squad tasks resume ${plan.name}\` lets it go on.`);
  if (isFinished(plan)) notices.push(finishedNotice(plan));
  const summaries = await summarizeTasks(engine, plan);
  const stops_at = summaries
    .filter(({ accept, status }) => accept === 'manual' && status !== 'done' && status !== 'cancelled')
    .map((task) => task.id);
  return {
    plan: { ...(await describePlan(engine, plan)), stops_at },
    added,
    changed,
    tasks: summaries,
    notices: [...new Set(notices)],
  };
}

function finishedNotice({ name }: Plan): string {
  return `Nothing will run, since every task of ${name} is done or cancelled. To run it anew, add it under another name (--name), or first remove this one with \`squad tasks rm ${name}\`. \`squad tasks reopen ${name}:TASK\` runs one task again.`;
}

function newPlan(
  tx: Transaction,
  engine: Engine,
  caller: Caller,
  place: Pick<Plan, 'id' | 'name' | 'repository' | 'origin' | 'base' | 'secrets'>,
  config: Config,
): Plan {
  const { id, name, repository, origin, base, secrets } = place;
  const session = storeSession(tx, caller, { cwd: repository, task: `Plan ${name}` });
  const plan: Plan = {
    id,
    name,
    repository,
    prefix: '',
    origin,
    base,
    secrets,
    head: base,
    host: engine.host,
    session_id: session.id,
    scopes: [...session.scopes, scopes.session(session.id)],
    checks: [],
    budget: jobSettingsOf(config).budget,
    concurrency: config.limits.concurrency,
    settings: jobSettingsOf(config),
    worktree: config.worktree,
    guard: guardOf(engine.home, caller.env, config, true).guard,
    coordinator: actorOf(caller),
    sender: senderOf(engine, caller),
    nodes: [],
    memory: [],
    created_at: tx.now,
    updated_at: tx.now,
  };
  tx.write(keys.plan(id), plan);
  return plan;
}
