/** Every tool, in the order that main agents list them. */

import { z } from 'zod';
import { OPERATIONS } from '../../client/engine.ts';
import { parseArguments, SquadError, shown } from '../../engine/base/index.ts';
import { jobAnswer, jobsAnswer } from '../results/jobs.ts';
import { leanAnswer, subagentAnswer } from '../results/lean.ts';
import { artifactPage, messagesPage } from '../results/pages.ts';
import { typesAnswer } from '../results/subagent-types.ts';
import { CHOICE_TOOLS } from './choices.ts';
import { PLAN_TOOLS } from './plans.ts';
import { scheduleTool } from './schedule.ts';
import { subagentTool } from './subagent.ts';
import { running, type Tool } from './tool.ts';
import { workflowTool } from './workflow.ts';

/** The input of a send, with a 30 s wait. A later reply comes as a notice, so the model can do other work meanwhile. */
const sending = OPERATIONS.send.input.extend({
  soft_timeout_ms: z.int().positive().default(30_000).describe('How long to wait for the result'),
});

const several = OPERATIONS['jobs.waitAll'].input.shape;
const waiting = OPERATIONS['subagents.wait'].input.extend({
  job_ids: several.job_ids.optional(),
  until: several.until,
});

export const TOOLS: Tool[] = [
  subagentTool,
  {
    name: 'start_session',
    description:
      'Begin a separate piece of work, with its own aliases and timeline. Optional: one is made on first need.',
    effect: 'records',
    ...running('sessions.start'),
  },
  {
    name: 'list_subagent_types',
    description: 'The CLIs that are installed, with their models and hints on what each suits.',
    effect: 'reads',
    ...running('subagents.types', typesAnswer),
  },
  {
    name: 'spawn_subagent',
    description:
      'Start a subagent and keep its assignment. It works only after send_to_subagent or wait_subagent. The options are those of subagent.',
    effect: 'acts',
    ...running('subagents.spawn', (spawned) =>
      leanAnswer({ ...spawned, next: 'Call send_to_subagent or wait_subagent with alias.' }),
    ),
    explained: ['message'],
  },
  {
    name: 'send_to_subagent',
    description: 'Send a subagent a message and get its reply. It remembers its earlier turns.',
    effect: 'acts',
    schema: sending,
    async run(squad, raw) {
      const args = parseArguments(sending, raw);
      const sentAt = Date.now();
      const job = await squad.send(args);
      // A message may answer a question or join a turn, and then its job is not new.
      const isStart = Date.parse(job.created_at) >= sentAt;
      return { ...jobAnswer(job, args.soft_timeout_ms), isStart };
    },
  },
  {
    name: 'wait_subagent',
    description:
      "Wait until a job (job_id), several (job_ids) or a subagent's latest turn (alias) ends or asks something. If status is running, call it again.",
    effect: 'waits',
    schema: waiting,
    async run(squad, raw) {
      const { job_ids: listed, until, ...args } = parseArguments(waiting, raw);
      // A batch's task has the ids of all its jobs as its own.
      const job_ids = listed ?? (args.job_id?.includes(',') ? args.job_id.split(',') : undefined);
      if (!job_ids) return jobAnswer(await squad.subagents.wait(args), args.timeout_ms);
      const wait = { until, timeout_ms: args.timeout_ms };
      return jobsAnswer((await squad.jobs.waitAll({ job_ids, ...wait })).results, wait);
    },
  },
  {
    name: 'get_subagent_status',
    description: "A subagent's state, latest output and token use, without waiting.",
    effect: 'reads',
    ...running('subagents.show', subagentAnswer),
  },
  {
    name: 'get_subagent_messages',
    description:
      'The newest messages of a subagent or session, oldest first. For older ones, pass next_offset as offset.',
    effect: 'reads',
    schema: OPERATIONS['messages.list'].input,
    run: async (...call) => ({ value: await messagesPage(...call) }),
  },
  {
    name: 'stop_subagent',
    description: "Cancel a subagent's running and queued jobs. Files that it changed stay changed.",
    effect: 'stops',
    ...running('subagents.stop', leanAnswer),
  },
  ...CHOICE_TOOLS,
  {
    name: 'post_artifact',
    description: 'Store a text that other agents can read by its id.',
    effect: 'records',
    ...running('artifacts.post'),
  },
  {
    name: 'get_artifact',
    description: 'Read an artifact, or the rest of a truncated reply, a page at a time until next_offset is null.',
    effect: 'reads',
    schema: OPERATIONS['artifacts.get'].input,
    run: async (...call) => ({ value: await artifactPage(...call) }),
  },
  ...PLAN_TOOLS,
  workflowTool,
  scheduleTool,
];

export function toolNamed(tools: Tool[], name: string): Tool {
  const found = tools.find((tool) => tool.name === name);
  if (found) return found;
  const names = tools.map((tool) => tool.name).join(', ');
  throw new SquadError('validation_error', `There is no tool ${shown(name)}.`, `The tools are: ${names}.`);
}
