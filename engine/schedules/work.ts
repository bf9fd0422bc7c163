/** The four kinds of work that a schedule can start: how each is checked when it is added, and started at a slot. */

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { oneLine } from '../../adapters/text/text.ts';
import { type Fault, listFaults, MAX_BATCH_TASKS, MAX_COUNT, SquadError, shortText } from '../base/index.ts';
import { loadConfig, readCallerEnvironment } from '../config/index.ts';
import { checkOpen, type Engine, subagentRef } from '../core/index.ts';
import {
  type Budget,
  type Caller,
  existingDirectory,
  type PlanSpec,
  type Program,
  repositoryScope,
  SCHEDULED_KINDS,
  type Schedule,
  type ScheduleSlot,
  shareOf,
  tighter,
  wallClock,
} from '../model/index.ts';
import {
  addPlan,
  checkPlan,
  findRecipient,
  freePlanName,
  PlanNameTaken,
  planText,
  readPlanText,
} from '../plans/index.ts';
import { keys } from '../store/index.ts';
import {
  acceptBatch,
  acceptMessage,
  acceptTasks,
  checkMode,
  checkTasks,
  configFor,
  delegation,
  expandBatch,
  messageOptions,
  turnOptions,
  turnRequest,
} from '../turns/index.ts';
import {
  acceptRun,
  checkArguments,
  draftRun,
  type RunOptions,
  runOptions,
  termsOf,
  workflowSource,
} from '../workflows/index.ts';

const SUMMARY_CHARS = 100;
const NO_KEY = { idempotency_key: true } as const;
const { max_cost_usd, max_tokens, max_agents, cli, profile } = runOptions;

export const workOptions = {
  run: delegation
    .omit(NO_KEY)
    .extend({
      clis: z.array(shortText).optional().describe('In the place of cli: one subagent on each'),
      count: z.int().positive().max(MAX_COUNT).optional(),
      concurrency: z.int().positive().optional(),
    })
    .optional()
    .describe('A task for a new subagent each time'),
  send: z
    .object({ ...subagentRef, ...messageOptions, ...turnOptions })
    .omit(NO_KEY)
    .optional()
    .describe('A message to a subagent that exists'),
  workflow: z
    .object({ ...workflowSource, cli, profile, max_cost_usd, max_tokens, max_agents })
    .optional()
    .describe('A workflow, as its files are now'),
  plan: z.object(planText).optional().describe('A plan, under a new name each time'),
};
type WorkOptions = z.output<z.ZodObject<typeof workOptions>>;
type Given<Kind extends keyof WorkOptions> = NonNullable<WorkOptions[Kind]>;

/** A request with its sources read, as it is stored. */
export type Work =
  | { kind: 'run'; request: Given<'run'> }
  | { kind: 'send'; request: Given<'send'> }
  | {
      kind: 'workflow';
      request: RunOptions;
      cwd: string;
      program: Program;
      children: [string, Program][];
      args?: string;
    }
  | { kind: 'plan'; spec: PlanSpec; profile?: string };

interface Checked extends Omit<Schedule['work'], 'kind'> {
  work: Work;
  notices: string[];
}

/** Refuses now whatever would be refused at a slot, as far as that can be known. It starts nothing. */
export async function checkWork(engine: Engine, caller: Caller, options: WorkOptions): Promise<Checked> {
  const { run, send, workflow, plan } = options;
  if (SCHEDULED_KINDS.filter((kind) => options[kind]).length === 1) {
    if (run) return checkRun(engine, caller, run);
    if (send) return checkSend(engine, caller, send);
    if (workflow) return checkWorkflow(engine, caller, workflow);
    if (plan) return checkPlanText(engine, caller, plan);
  }
  throw new SquadError(
    'validation_error',
    'A schedule starts one thing.',
    `Give one of ${SCHEDULED_KINDS.join(', ')}.`,
  );
}

async function checkRun(engine: Engine, caller: Caller, given: Given<'run'>): Promise<Checked> {
  const checked = await checkTasks(
    engine,
    caller,
    entriesOf(given).map(({ args }) => args),
    given.count,
  );
  const [first] = checked.map(({ subagent }) => subagent);
  const clis = [...new Set(checked.map(({ subagent }) => subagent.spec.setup.cli))];
  // The CLI is fixed now, or a login that lapses would hand the work to another without a word.
  const request = {
    ...given,
    cli: given.clis ? undefined : clis[0],
    cwd: given.review_of ? given.cwd : first?.place.cwd,
  };
  const summary = `run on ${clis.join(', ')}: ${oneLine(given.task, SUMMARY_CHARS)}`;
  return { work: { kind: 'run', request }, summary, notices: first?.notices ?? [] };
}

function entriesOf({ clis, count, concurrency: _, ...shared }: Given<'run'>, key?: string) {
  const each = (clis ?? [shared.cli]).map((cli) => ({
    ...shared,
    cli,
    alias: shared.alias && clis && clis.length > 1 ? `${shared.alias}-${cli}` : shared.alias,
    idempotency_key: key,
    count: count ?? 1,
  }));
  return expandBatch(each, count !== undefined);
}

async function checkSend(engine: Engine, caller: Caller, given: Given<'send'>): Promise<Checked> {
  checkMode(given);
  const target = await findRecipient(engine, caller, given);
  checkOpen(target);
  await turnRequest(
    engine,
    caller,
    { config: configFor(engine, caller, target), cli: target.setup.cli },
    given.message,
    given,
  );
  const request = { ...given, session_id: undefined, alias: undefined, subagent_id: target.id };
  const summary = `send to ${target.alias}: ${oneLine(given.message, SUMMARY_CHARS)}`;
  return { work: { kind: 'send', request }, summary, subagent_id: target.id, notices: [] };
}

async function checkWorkflow(engine: Engine, caller: Caller, given: Given<'workflow'>): Promise<Checked> {
  const draft = await draftRun(engine, caller, given);
  await checkArguments(engine, draft);
  const { program, children, args, terms } = draft;
  const { name: _name, script: _script, args: _args, cwd: _cwd, ...request } = given;
  return {
    work: { kind: 'workflow', request, cwd: terms.cwd, program, children: [...children], args },
    summary: oneLine(`workflow ${program.name} ${args ?? ''}`, SUMMARY_CHARS),
    notices: terms.notices,
  };
}

async function checkPlanText(engine: Engine, caller: Caller, given: Given<'plan'>): Promise<Checked> {
  const read = readPlanText(given);
  const { notices } = await checkPlan(engine, caller, read, { profile: given.profile, isNew: true });
  return {
    work: { kind: 'plan', spec: read.value, profile: given.profile },
    summary: `plan ${read.value.plan}`,
    notices,
  };
}

export type Started = Pick<ScheduleSlot, 'job_ids' | 'plan'>;

/** What makes a slot's work its own, however often it is started. */
const keyOf = ({ id, created_at }: Schedule, { number }: ScheduleSlot) => `${id}/${created_at}/${number}`;

/** The work that an earlier start of this slot has stored, if any. */
export async function findStarted(
  { store }: Engine,
  schedule: Schedule,
  slot: ScheduleSlot,
): Promise<Started | undefined> {
  const key = keyOf(schedule, slot);
  const scope = repositoryScope(schedule.cwd);
  const [plan] = await store.newest(keys.plans(scope), keys.plan, {
    limit: 1,
    since: slot.due_at,
    where: ({ made_by }) => made_by?.id === key,
  });
  if (plan) return { plan: { id: plan.id, name: plan.name } };
  // The jobs of a batch have the key with a number.
  const names = [key, ...Array.from({ length: MAX_BATCH_TASKS }, (_, index) => `${key}-${index + 1}`)];
  const records = await store.readAll(names.map((name) => keys.idempotency(scope, name)));
  return records.length > 0 ? { job_ids: records.map(({ job_id }) => job_id) } : undefined;
}

/** Starts a slot's work as the schedule's maker, within `budget`. To repeat it starts nothing more. */
export async function startWork(
  engine: Engine,
  schedule: Schedule,
  slot: ScheduleSlot,
  budget?: Budget,
): Promise<Started> {
  const work: Work = JSON.parse(await engine.store.text(schedule.id));
  const env = readCallerEnvironment(engine.home, schedule.id) ?? {};
  const caller: Caller = { ...schedule.rights, cwd: schedule.cwd, env, allowance: budget };
  existingDirectory(caller, '.');
  const key = keyOf(schedule, slot);
  switch (work.kind) {
    case 'run': {
      const { request } = work;
      const entries = entriesOf({ ...request, session_id: request.session_id ?? slot.session_id }, key);
      const sharing = { ...caller, allowance: budget && shareOf(budget, entries.length) };
      const jobs = await (entries.length === 1 && !request.count
        ? acceptTasks(
            engine,
            sharing,
            entries.map(({ args }) => args),
          )
        : acceptBatch(engine, sharing, entries, request.concurrency, request.count && entries.length));
      return { job_ids: jobs.map(({ id }) => id) };
    }
    case 'send': {
      const target = await findRecipient(engine, caller, work.request);
      return {
        job_ids: [(await acceptMessage(engine, caller, target, { ...work.request, idempotency_key: key }, [])).id],
      };
    }
    case 'workflow': {
      const { request, cwd, program, children, args } = work;
      const terms = termsOf(engine, caller, existingDirectory(caller, cwd), request);
      terms.budget = tighter(terms.budget, budget);
      const draft = {
        program,
        children: new Map(children),
        args,
        terms,
        seed: randomUUID(),
        clock_start: engine.now(),
      };
      return { job_ids: [(await acceptRun(engine, caller, draft, key)).id] };
    }
    case 'plan':
      return startPlan(engine, caller, work, { key, stamp: wallClock(schedule.timing.tz, slot.due_at) });
  }
}

async function startPlan(
  engine: Engine,
  caller: Caller,
  work: Extract<Work, { kind: 'plan' }>,
  slot: { key: string; stamp: string },
): Promise<Started> {
  const { spec, profile } = work;
  const stamp = slot.stamp.slice(0, 16).replace(/[-:]/g, '').replace(' ', '-');
  const wanted = `${[...spec.plan].slice(0, 28).join('')}-${stamp}`;
  const name = await freePlanName(engine, caller.cwd, wanted, slot.key);
  const { limits } = loadConfig(engine.home, caller.cwd, caller.env).config;
  const budget =
    caller.allowance && tighter(spec.budget ?? { cost_usd: limits.cost_usd, tokens: limits.tokens }, caller.allowance);
  const value = { ...spec, plan: name, budget: budget ?? spec.budget };
  const refusal = (faults: Fault[]) =>
    new SquadError(
      'validation_error',
      listFaults(faults, () => ''),
      'Correct the plan, and add the schedule again.',
    );
  try {
    const { plan } = await addPlan(
      engine,
      caller,
      { value, refusal },
      { profile, madeBy: { id: slot.key, name: spec.plan } },
    );
    return { plan: { id: plan.id, name } };
  } catch (error) {
    if (error instanceof PlanNameTaken) return startPlan(engine, caller, work, slot);
    throw error;
  }
}
