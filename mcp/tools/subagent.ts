/** `subagent`: one call from nothing to an answer, and the actions on what it started. */

import { z } from 'zod';
import { listed, oneLine } from '../../adapters/text/text.ts';
import { OPERATIONS } from '../../client/engine.ts';
import type { Squad } from '../../client/index.ts';
import { parseArguments, SquadError } from '../../engine/base/index.ts';
import type { ToolAnswer } from '../results/answer.ts';
import { jobAnswer, jobSnapshot, jobsAnswer } from '../results/jobs.ts';
import { leanAnswer, withoutEmpty } from '../results/lean.ts';
import type { Tool } from './tool.ts';

const batch = OPERATIONS['jobs.batch'].input.shape;

const schema = OPERATIONS.run.input.partial({ task: true }).extend({
  tasks: batch.tasks.optional().describe('Several at once. Each takes the same options as a single task'),
  concurrency: batch.concurrency,
  action: z
    .enum(['list', 'get', 'status', 'poll', 'cancel', 'detach', 'diff', 'sync', 'apply', 'discard'])
    .optional()
    .describe(
      "Instead of a task: list the agents or get one; status of this repository's work; poll, cancel or detach jobId; diff, sync, apply or discard the worktree of alias",
    ),
  jobId: z.string().optional(),
  commit: z.boolean().optional().describe('With apply: also commit it'),
  commit_message: z.string().optional(),
});

/** The schema that the list of tools shows. A task has only its usual options there, since all stand beside it. */
const listedSchema = schema.extend({
  tasks: z
    .array(
      z
        .object({ task: z.string(), agent: z.string(), cli: z.string(), alias: z.string(), count: z.int() })
        .partial()
        .required({ task: true }),
    )
    .optional()
    .describe(schema.shape.tasks.description ?? ''),
});

const DESCRIPTION_CHARS = 200;

type Args = z.output<typeof schema>;
type Action = (squad: Squad, args: Args) => Promise<ToolAnswer>;

const ACTIONS: Record<NonNullable<Args['action']>, Action> = {
  async list(squad, { cwd, agentScope }) {
    const { agents, problems } = await squad.agents.list({ cwd, agentScope });
    const brief = agents.map(({ name, description, cli, source }) => ({
      name,
      description: oneLine(description, DESCRIPTION_CHARS),
      cli: cli ?? undefined,
      source,
    }));
    return { value: { agents: brief, skipped: problems.length > 0 ? problems : undefined } };
  },
  async get(squad, { agent, cwd, agentScope }) {
    if (!agent)
      throw new SquadError('validation_error', 'The action get needs agent.', 'The action list names the agents.');
    return { value: await squad.agents.show({ agent, cwd, agentScope }) };
  },
  async diff(squad, { alias, session_id }) {
    return { value: await squad.subagents.diff({ alias, session_id }) };
  },
  async sync(squad, { alias, session_id, soft_timeout_ms }) {
    return withJobId({
      ...jobAnswer(await squad.subagents.sync({ alias, session_id, soft_timeout_ms }), soft_timeout_ms),
      isStart: true,
    });
  },
  async apply(squad, { alias, session_id, commit, commit_message: message }) {
    return leanAnswer(await squad.subagents.apply({ alias, session_id, commit, message }));
  },
  async discard(squad, { alias, session_id }) {
    return leanAnswer(await squad.subagents.discard({ alias, session_id }));
  },
  async detach(squad, args) {
    return withJobId(jobSnapshot(await squad.jobs.detach(jobOf(args))));
  },
  async poll(squad, args) {
    return withJobId(jobSnapshot(await squad.jobs.poll({ ...jobOf(args), timeout_ms: args.soft_timeout_ms })));
  },
  async cancel(squad, args) {
    const job = await squad.jobs.cancel(jobOf(args));
    const answer = withJobId(jobSnapshot(job));
    return { ...answer, value: { ...answer.value, cancel: job.cancel }, failed: false };
  },
  async status(squad) {
    const whole = await squad.overview({});
    // An empty list of jobs is the answer, and so it stays.
    return { value: { jobs: [], ...withoutEmpty(whole) }, whole };
  },
};

export const subagentTool: Tool = {
  name: 'subagent',
  description:
    'Give a task, or several, to new subagents in other coding CLIs, and get the replies. Tasks that may write in one directory take turns, unless you give worktree or concurrency; readers run side by side. If status is running, call wait_subagent with job_id. Follow up with send_to_subagent.',
  effect: 'acts',
  schema: listedSchema,
  async run(squad, raw) {
    const args = parseArguments(schema, raw);
    const { action, jobId, commit, commit_message, task, tasks, concurrency, ...options } = args;
    const isDelegating = task !== undefined || tasks !== undefined;
    if (isDelegating && (action || jobId)) {
      const [work, other] = [tasks ? 'tasks' : 'task', action ? 'action' : 'jobId'];
      throw new SquadError(
        'validation_error',
        `The call has both ${work} and ${other}, so nothing was done.`,
        `To start a subagent, leave ${other} out. To give one more work, call send_to_subagent.`,
      );
    }
    if (action) return ACTIONS[action](squad, args);
    if (commit || commit_message)
      throw new SquadError(
        'validation_error',
        'Only the action apply takes commit, so nothing was done.',
        'Leave it out.',
      );
    if (Object.keys(raw ?? {}).length === 0) return ACTIONS.list(squad, args);
    const timeout_ms = options.soft_timeout_ms;
    if (tasks && task === undefined) {
      const { results } = await squad.jobs.batch({ ...options, tasks, concurrency });
      return { ...jobsAnswer(results, { timeout_ms }), isStart: true };
    }
    if (task !== undefined && !tasks)
      return withJobId({ ...jobAnswer(await squad.run({ task, ...options }), timeout_ms), isStart: true });
    throw new SquadError(
      'validation_error',
      tasks ? 'The call has both task and tasks.' : 'The call has neither a task nor an action.',
      `Say in task what the subagent should do, or give an action: ${Object.keys(ACTIONS).join(', ')}.`,
    );
  },
};

function jobOf({ action, jobId }: Args) {
  if (jobId?.includes(',')) {
    const hint = `Give one at a time: ${listed(jobId.split(','), 40)}. wait_subagent takes them all.`;
    throw new SquadError('validation_error', `The action ${action} takes one job, and that id is a batch's.`, hint);
  }
  if (jobId) return { job_id: jobId };
  throw new SquadError('validation_error', `The action ${action} needs jobId.`, 'The action status lists the jobs.');
}

/** Agent Squad's program also gives a job's id under the name of this tool's argument. */
function withJobId(answer: ToolAnswer): ToolAnswer {
  return { ...answer, whole: { ...answer.whole, jobId: answer.value.job_id } };
}
