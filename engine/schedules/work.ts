/** The four kinds of work that a schedule can start, and how each is checked when it is added. */

import { z } from 'zod';
import { hideSecrets } from '../../adapters/secrets/hide.ts';
import { oneLine } from '../../adapters/text/text.ts';
import { MAX_COUNT, SquadError, shortText } from '../base/index.ts';
import { checkOpen, type Engine, subagentRef } from '../core/index.ts';
import { type Caller, type PlanSpec, type Program, SCHEDULED_KINDS, type Schedule } from '../model/index.ts';
import { checkPlan, findRecipient, planText, readPlanText } from '../plans/index.ts';
import {
  checkMode,
  checkTasks,
  configFor,
  delegation,
  expandBatch,
  messageOptions,
  turnOptions,
  turnRequest,
} from '../turns/index.ts';
import { checkArguments, draftRun, type RunOptions, runOptions, workflowSource } from '../workflows/index.ts';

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

/** The start of a request, for lists and notifications. */
function firstLine(text: string, { env }: Caller): string {
  return oneLine(hideSecrets(text.trim().split('\n')[0] ?? '', env), SUMMARY_CHARS);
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
  const summary = `run on ${clis.join(', ')}: ${firstLine(given.task, caller)}`;
  return { work: { kind: 'run', request }, summary, notices: first?.notices ?? [] };
}

/** One entry for each subagent that a `run` asks for. */
export function entriesOf({ clis, count, concurrency: _, ...shared }: Given<'run'>, key?: string) {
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
  const summary = `send to ${target.alias}: ${firstLine(given.message, caller)}`;
  return { work: { kind: 'send', request }, summary, subagent_id: target.id, notices: [] };
}

async function checkWorkflow(engine: Engine, caller: Caller, given: Given<'workflow'>): Promise<Checked> {
  const draft = await draftRun(engine, caller, given);
  await checkArguments(engine, draft);
  const { program, children, args, terms } = draft;
  const { name: _name, script: _script, args: _args, cwd: _cwd, ...request } = given;
  return {
    work: { kind: 'workflow', request, cwd: terms.cwd, program, children: [...children], args },
    summary: firstLine(`workflow ${program.name} ${args ?? ''}`, caller),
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
