import { COMMAND_WORDING, objectText } from '../client/wording.ts';
import type { StepArguments, Wording } from '../engine/base/index.ts';

const STATUS = () => ['subagent', { action: 'status' }] as const;

/** The tool and the arguments for each step that a tool can take. */
const TOOL_OF_STEP: Record<string, (args: StepArguments) => readonly [string, Record<string, unknown>] | undefined> = {
  send: (args) => ['send_to_subagent', args],
  'jobs.list': STATUS,
  'jobs.wait': (args) => ['wait_subagent', args],
  'jobs.cancel': ({ job_id }) => ['subagent', { action: 'cancel', jobId: job_id }],
  'choices.list': STATUS,
  'subagents.list': STATUS,
  'subagents.sync': (args) => ['subagent', { action: 'sync', ...args }],
  'subagents.apply': (args) => ['subagent', { action: 'apply', ...args }],
  'workflows.list': () => ['workflow', { action: 'list' }],
  'workflows.show': (args) => ['workflow', { action: 'show', ...args }],
  'workflows.rerun': (args) => ['workflow', { action: 'rerun', ...args }],
  'schedules.list': () => ['schedule', { action: 'list' }],
  'schedules.show': ({ schedule }) => ['schedule', { action: 'show', name: schedule }],
  'schedules.control': ({ schedule, action }) => ['schedule', { action, name: schedule }],
  'agents.list': () => ['subagent', { action: 'list' }],
  'sessions.list': STATUS,
  'plans.list': () => ['get_tasks', {}],
  'plans.show': (args) => ['get_tasks', args],
  'plans.steer': (args) => ['update_task', args],
  'plans.apply': (args) => (args.draft_pr ? undefined : ['update_task', { action: 'apply', ...args }]),
  'tasks.show': (args) => ['get_tasks', args],
  'tasks.decide': (args) => ['update_task', args],
};

/** Says the next step as a tool call. Where there is no tool for it, it is the command. */
export const TOOL_WORDING: Wording = {
  step(name, args) {
    const [tool, given = {}] = (Object.hasOwn(TOOL_OF_STEP, name) && TOOL_OF_STEP[name]?.(args)) || [];
    return tool ? `${tool} ${objectText(given)}`.trim() : COMMAND_WORDING.step(name, args);
  },
  argument: (name) => name,
};
