/** `workflow`: runs a saved workflow or a script, and looks at its runs. */

import { oneLine } from '../../adapters/text/text.ts';
import { type DryRunView, type JobResult, OPERATIONS, type StepView } from '../../client/engine.ts';
import { type ResultOf, SquadError } from '../../client/index.ts';
import { z } from '../../client/workflow.ts';
import { parseArguments } from '../../engine/base/index.ts';
import type { ToolAnswer } from '../results/answer.ts';
import { jobAnswer } from '../results/jobs.ts';
import type { Tool } from './tool.ts';

const { name, cli, background, max_cost_usd, idempotency_key, soft_timeout_ms } =
  OPERATIONS['workflows.run'].input.shape;
const { from, latest } = OPERATIONS['workflows.rerun'].input.shape;

const schema = z.object({
  name,
  script: z.string().optional().describe('In the place of name, or with rerun as the corrected one'),
  args: z.unknown().optional(),
  cli,
  background,
  dry_run: z.boolean().optional().describe('Only list the steps, with made-up replies'),
  action: z.enum(['list', 'show', 'rerun']).optional().describe('list the workflows; show or rerun job_id'),
  job_id: z.string().optional(),
  from,
  latest,
  max_cost_usd,
  idempotency_key,
  soft_timeout_ms,
});

/** Every model's API wants one type for an argument. JSON as text serves for all, and an object is taken too. */
const listedSchema = schema.extend({
  args: z.string().optional().describe('Text, or JSON'),
  max_cost_usd: z.number().optional(),
});

/** Of a long run, the steps that a model is shown. */
const SHOWN_STEPS = 60;

export const workflowTool: Tool = {
  name: 'workflow',
  description:
    'Run a durable program of subagents: a saved one by name (review, best-of, sweep), or a script. A script is JavaScript that begins `export const meta = {name, description}`, awaits agent(prompt, {cli, schema}), parallel(thunks), pipeline(items, ...stages), sh`cmd` and ask(question), and returns its output. If status is running, call wait_subagent with job_id.',
  effect: 'acts',
  schema: listedSchema,
  async run({ workflows }, raw) {
    const {
      action,
      job_id,
      from,
      latest,
      dry_run,
      name,
      args,
      background,
      idempotency_key,
      soft_timeout_ms,
      ...shared
    } = parseArguments(schema, raw);
    const refusal = (message: string, hint: string) => new SquadError('validation_error', message, hint);
    const waiting = { background, soft_timeout_ms };
    const started = (run: JobResult) => ({ ...jobAnswer(run, soft_timeout_ms), isStart: true });
    if (!action && (name !== undefined || shared.script !== undefined)) {
      if (job_id)
        throw refusal(
          'The call has job_id and no action, so nothing was run.',
          'To keep its results, add action "rerun".',
        );
      if (dry_run) return withFewSteps(await workflows.dryRun({ name, args, ...shared }));
      return started(await workflows.run({ name, args, idempotency_key, ...shared, ...waiting }));
    }
    if (action === 'list' || (!action && !job_id)) return { value: await workflows.list() };
    if (!job_id) throw refusal(`The action ${action} needs job_id.`, 'subagent {action: "status"} lists the jobs.');
    if (action !== 'rerun') return withFewSteps(await workflows.show({ job_id }));
    if (args !== undefined)
      throw refusal('A rerun keeps its args, so nothing was run.', 'For other args, start a new run.');
    const request = { job_id, from, latest, ...shared };
    return dry_run
      ? withFewSteps(await workflows.previewRerun(request))
      : started(await workflows.rerun({ ...request, ...waiting }));
  },
};

/** Keeps the steps that need attention, and of the others the latest. */
function withFewSteps(run: DryRunView | ResultOf<'workflows.show'>): ToolAnswer {
  const all: (DryRunView['steps'][number] | StepView)[] = run.steps;
  const isWell = ({ state, kept }: (typeof all)[number]) => Number(state === 'completed') + Number(kept);
  const chosen = new Set(
    all
      .toReversed()
      .sort((a, b) => isWell(a) - isWell(b))
      .slice(0, SHOWN_STEPS),
  );
  const steps = all
    .filter((step) => chosen.has(step))
    .map(({ id, kind, label, phase, state, job_id, kept, error }) => ({
      id,
      kind,
      label,
      phase: phase ?? undefined,
      state,
      job_id: job_id ?? undefined,
      kept: kept || undefined,
      error: error && oneLine(error.message, 200),
    }));
  const value = { ...run, steps, steps_left_out: all.length - steps.length || undefined };
  return { value, failed: 'dry_run' in run && run.state === 'failed' };
}
