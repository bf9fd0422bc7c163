/** A workflow's run with its steps, and a dry run. */

import { z } from 'zod';
import { preview } from '../../../adapters/text/text.ts';
import { iso, repositoryOf, SquadError, shown, stepTo, withKind } from '../../base/index.ts';
import type { Engine } from '../../core/index.ts';
import type { Choice, Span } from '../../model/index.ts';
import {
  type Caller,
  hasSubagent,
  isFinal,
  JOB_STATES,
  type Job,
  STEP_KINDS,
  type Step,
  stepsBegun,
  subagentFields,
  type WorkflowJob,
  workingSpans,
} from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { dryRun, type RunDraft, readSteps } from '../../workflows/index.ts';
import { describeJob, jobResult, stepCounts, wholePrompt } from './job.ts';
import { problem, project, texts, time, usage } from './shapes.ts';

const stepFields = {
  id: z.string(),
  kind: z.enum(STEP_KINDS),
  label: z.string(),
  phase: z.string().nullable(),
  state: z
    .enum(JOB_STATES)
    .describe("An unfinished step has its job's state. A question is parked, and a sleep delayed"),
  kept: z.boolean().describe("Its result is an earlier run's"),
  cli: z.string().optional(),
  error: problem.optional(),
};

const stepView = z
  .object({
    ...stepFields,
    job_id: z.string().nullable(),
    choice_id: z.string().optional(),
    until: time.optional().describe('When a sleep, a question or a pause ends'),
    usage: usage.optional(),
    started_at: time,
    finished_at: time.nullable(),
    worked: z
      .array(z.array(time))
      .optional()
      .describe('With timing: each time from and to which it worked, and did not wait'),
  })
  .meta({ id: 'Step' });
export type StepView = z.output<typeof stepView>;

export const runView = jobResult.extend({
  file: z.string().nullable(),
  project,
  phases: texts.describe('Those that its meta announces'),
  steps: z.array(stepView).describe('In the order begun'),
});

export const dryRunView = z.object({
  dry_run: z.literal(true),
  workflow: z.string(),
  state: z.enum(['completed', 'failed']),
  output: z.unknown().optional(),
  error: problem.optional(),
  step_counts: stepCounts,
  steps: z.array(
    z.object({
      ...stepFields,
      job_id: z.null(),
      text: z.string().optional().describe('The start of its prompt, command or question'),
    }),
  ),
  log: texts,
  notices: texts,
});
export type DryRunView = z.output<typeof dryRunView>;

const SHOWN_TEXT_CHARS = 2000;
const SHOWN_STEP_CHARS = 200_000;
const SHOWN_LINES = 1000;

export async function describeRun(engine: Engine, run: WorkflowJob, timing = false): Promise<z.output<typeof runView>> {
  const steps = stepsBegun(await readSteps(engine.store, run.id));
  const wanted = steps.flatMap(({ state, job_id }) => (job_id && (timing || state === 'running') ? job_id : []));
  const jobs = new Map((await engine.store.readAll(wanted.map(keys.job))).map((job) => [job.id, job]));
  const questions = timing
    ? await engine.store.readAll((await engine.store.ids(keys.choices(run.session_id))).map(keys.choice))
    : [];
  const described = steps.map((step) => {
    const job = jobs.get(step.job_id ?? '');
    const view = describeStep(run, step, step.state === 'running' ? job : undefined);
    return timing ? { ...view, worked: workOfStep(step, job, questions, run.finished_at ?? engine.now()) } : view;
  });
  return {
    ...(await describeJob(engine, run)),
    file: run.workflow.file ?? null,
    project: repositoryOf(run.cwd),
    phases: run.workflow.phases,
    steps: described,
  };
}

function workOfStep(step: Step, job: Job | undefined, questions: Choice[], now: number): string[][] {
  if (step.is_kept || step.kind === 'ask' || step.kind === 'sleep') return [];
  if (!job) return [[iso(step.started_at), iso(step.finished_at ?? now)]];
  const own = questions.filter(({ job_id }) => job_id === job.id);
  const open = own.map(({ created_at, settled_at }): Span => [created_at, settled_at ?? now]);
  return workingSpans(job, open, now).map((span) => span.map((at) => iso(at)));
}

export const stepDetail = z.object({
  input: z.string().optional().describe('Its prompt, command or question'),
  result: z.string().optional().describe('As JSON'),
  cut: z.boolean().describe('One of the two is longer than is given'),
});

/** What went into one step, and what came of it. */
export async function describeStepWhole(
  engine: Engine,
  run: WorkflowJob,
  id: string,
): Promise<z.output<typeof stepDetail>> {
  const { store } = engine;
  const stored = await store.field(keys.steps(run.id), id);
  if (!stored) {
    const hint = `See ${stepTo('workflows.show', { job_id: run.id })}.`;
    throw new SquadError('validation_error', `${run.id} has no step ${shown(id)}.`, hint, 'not_found');
  }
  const { job_id, choice_id } = JSON.parse(stored) as Step;
  const job = job_id && (await store.read(keys.job(job_id)));
  const input = job
    ? await wholePrompt(engine, job)
    : choice_id && (await store.read(keys.choice(choice_id)))?.question;
  const result = await store.field(keys.stepResults(run.id), id);
  return {
    input: input && preview(input, SHOWN_STEP_CHARS),
    result: result && preview(result, SHOWN_STEP_CHARS),
    cut: [input, result].some((text = '') => text.length > SHOWN_STEP_CHARS),
  };
}

function describeStep(run: WorkflowJob, step: Step, job: Job | undefined): StepView {
  const { job_id = null, choice_id, until, usage, started_at, finished_at } = step;
  const isOpen = step.state === 'running';
  const waiting = step.kind === 'ask' ? 'parked' : step.kind === 'sleep' ? 'delayed' : 'running';
  return {
    ...commonFields(step),
    // A run that is cancelled at rest ends without its processor, which would have stored its steps' ends.
    state: !isOpen ? step.state : (job?.state ?? (isFinal(run.state) ? 'cancelled' : waiting)),
    cli: job ? (subagentFields(job).cli ?? undefined) : step.cli,
    job_id,
    choice_id,
    until: (isOpen && !isFinal(run.state) && iso(job?.retry_at ?? until)) || undefined,
    usage: job && hasSubagent(job) ? job.usage : usage,
    started_at: iso(started_at),
    finished_at: iso(finished_at ?? job?.finished_at ?? run.finished_at),
  };
}

function commonFields({ id, kind, label, phase, state, is_kept, cli, error }: Step) {
  return { id, kind, label, phase: phase ?? null, state, kept: is_kept === true, cli, error: error && withKind(error) };
}

export async function describeDryRun(engine: Engine, caller: Caller, draft: RunDraft): Promise<DryRunView> {
  const { problem, output, steps, lines, notices } = await dryRun(engine, caller, draft);
  return {
    dry_run: true,
    workflow: draft.program.name,
    state: problem ? 'failed' : 'completed',
    output,
    error: problem && withKind(problem),
    step_counts: { total: steps.length, failed: steps.filter(({ state }) => state === 'failed').length },
    steps: steps.map((step) => ({
      ...commonFields(step),
      job_id: null,
      text: step.text && preview(step.text, SHOWN_TEXT_CHARS),
    })),
    log: lines.slice(0, SHOWN_LINES),
    notices: [...draft.terms.notices, ...notices].slice(0, 20),
  };
}
