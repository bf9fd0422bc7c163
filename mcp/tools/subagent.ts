/** `subagent`: one call from nothing to an answer, and the actions on what it started. */

import { z } from 'zod';
import { oneLine } from '../../adapters/text/text.ts';
import { agentsOf } from '../../engine/api/agents.ts';
import { cancelJob } from '../../engine/api/jobs.ts';
import { repositoryStatus } from '../../engine/api/overview.ts';
import { batchOptions, delegate, delegateBatch } from '../../engine/api/run.ts';
import { syncWorktree } from '../../engine/api/sync.ts';
import type { JobResult } from '../../engine/api/views/job.ts';
import { detachJob, pollJob } from '../../engine/api/wait.ts';
import { applyWorktree, diffWorktree, discardWorktree } from '../../engine/api/worktrees.ts';
import { SquadError } from '../../engine/base/errors.ts';
import { parseArguments } from '../../engine/base/input/arguments.ts';
import { describeAgent, namedAgent } from '../../engine/config/agents/catalog.ts';
import type { Engine } from '../../engine/core/engine.ts';
import type { Caller } from '../../engine/model/caller.ts';
import type { ToolAnswer } from '../results/envelope.ts';
import { jobAnswer, jobsAnswer } from '../results/jobs.ts';
import type { Tool } from './tool.ts';

const schema = delegate.schema.partial({ task: true }).extend({
  tasks: batchOptions.tasks.optional().describe('Several at once. Each takes the same options as a single task'),
  concurrency: batchOptions.concurrency,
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

/** In the list of tools a task shows only its usual options, since all of them stand beside it. */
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
type Action = (engine: Engine, caller: Caller, args: Args) => Promise<ToolAnswer>;

const ACTIONS: Record<NonNullable<Args['action']>, Action> = {
  async list({ home }, caller, args) {
    const { agents, problems } = agentsOf(home, caller, args);
    const brief = agents.map(({ name, description, cli, source }) => ({
      name,
      description: oneLine(description, DESCRIPTION_CHARS),
      cli,
      source,
    }));
    return { value: { agents: brief, skipped: problems.length > 0 ? problems : undefined } };
  },
  async get({ home }, caller, args) {
    if (!args.agent)
      throw new SquadError('validation_error', 'The action get needs agent.', 'The action list names the agents.');
    return { value: { agent: describeAgent(namedAgent(agentsOf(home, caller, args), args.agent)) } };
  },
  async diff(engine, caller, { alias, session_id }) {
    return { value: await diffWorktree(engine, caller, { alias, session_id }) };
  },
  async sync(engine, caller, { alias, session_id, soft_timeout_ms }) {
    return withJobId(await syncWorktree(engine, caller, { alias, session_id, soft_timeout_ms }));
  },
  async apply(engine, caller, { alias, session_id, commit, commit_message: message }) {
    return { value: await applyWorktree(engine, caller, { alias, session_id, commit, message }) };
  },
  async discard(engine, caller, { alias, session_id }) {
    return { value: await discardWorktree(engine, caller, { alias, session_id }) };
  },
  async detach(engine, caller, args) {
    return withJobId(await detachJob(engine, caller, jobOf(args)));
  },
  async poll(engine, caller, args) {
    const maxWaitMs = Math.min(args.soft_timeout_ms ?? 0, caller.maxWaitMs ?? 0);
    return withJobId(await pollJob(engine, { ...caller, maxWaitMs }, jobOf(args)));
  },
  async cancel(engine, caller, args) {
    return { ...withJobId(await cancelJob(engine, caller, jobOf(args))), failed: false };
  },
  async status(engine, caller) {
    return { value: await repositoryStatus(engine, caller, {}) };
  },
};

export const subagentTool: Tool = {
  name: 'subagent',
  description:
    'Give a task, or several, to new subagents in other coding CLIs, and get the replies. Tasks that may write in one directory take turns, unless you give worktree or concurrency; readers run side by side. If status is running, call wait_subagent with job_id. Follow up with send_to_subagent.',
  effect: 'acts',
  schema: listedSchema,
  async run(engine, caller, raw) {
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
    if (action) return ACTIONS[action](engine, caller, args);
    if (commit || commit_message)
      throw new SquadError(
        'validation_error',
        'Only the action apply takes commit, so nothing was done.',
        'Leave it out.',
      );
    if (Object.keys(raw ?? {}).length === 0) return ACTIONS.list(engine, caller, args);
    if (tasks && task === undefined)
      return jobsAnswer((await delegateBatch(engine, caller, { ...options, tasks, concurrency })).results);
    if (task !== undefined && !tasks) return withJobId(await delegate(engine, caller, { task, ...options }));
    throw new SquadError(
      'validation_error',
      tasks ? 'The call has both task and tasks.' : 'The call has neither a task nor an action.',
      `Say in task what the subagent should do, or give an action: ${Object.keys(ACTIONS).join(', ')}.`,
    );
  },
};

function jobOf({ action, jobId }: Args) {
  if (jobId) return { job_id: jobId };
  throw new SquadError('validation_error', `The action ${action} needs jobId.`, 'The action status lists the jobs.');
}

function withJobId(job: JobResult): ToolAnswer {
  const { value, failed } = jobAnswer(job);
  return { value: { ...value, jobId: job.job_id }, failed };
}
