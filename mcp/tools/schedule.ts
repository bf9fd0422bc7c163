/** `schedule`: has work start at set times, and looks after the schedules. */

import { z } from 'zod';
import type { Level } from '../../adapters/common/adapter.ts';
import type { InputOf, ResultOf } from '../../client/types.ts';
import { parseArguments, SquadError } from '../../engine/base/index.ts';
import { leanAnswer, withoutEmpty } from '../results/lean.ts';
import type { Tool } from './tool.ts';

const text = (about?: string) => (about ? z.string().optional().describe(about) : z.string().optional());

const listedSchema = z.object({
  action: z.enum(['add', 'list', 'show', 'run', 'pause', 'resume', 'rm']),
  name: text(),
  cron: text('Five fields'),
  every: text('Such as 30m'),
  at: text('Once: "22:30", "in 2h", or ISO'),
  tz: text("Default: the user's"),
  task: text('For a new subagent each time'),
  send_to: text('An alias that gets task as a message instead'),
  workflow: text('A name or file'),
  args: text(),
  plan: text('What add_tasks takes, as JSON'),
  cli: text(),
  agent: text(),
  permission_profile: text(),
  worktree: z.boolean().optional(),
  daily_cost_usd: z.number().optional(),
  replace: z.boolean().optional(),
});

/** Every model's API wants one type for an argument. JSON as text serves for all, and an object is taken too. */
const schema = listedSchema.extend({ args: z.unknown().optional(), plan: z.unknown().optional() });
type Arguments = z.output<typeof schema>;

const SHOWN_SLOTS = 20;

const refusal = (message: string, hint: string) => new SquadError('validation_error', message, hint);

export const scheduleTool: Tool = {
  name: 'schedule',
  description:
    'Start a task, workflow or plan at set times, also after you have exited. Only when the user asks. add takes name, one of cron, every and at, and one of task, workflow and plan. It gets a daily budget, and the user is notified.',
  effect: 'acts',
  schema: listedSchema,
  async run({ schedules }, raw) {
    const { action, name, cron, every, at, tz, daily_cost_usd, replace, ...work } = parseArguments(schema, raw);
    if (action === 'list') {
      const listed = (await schedules.list()).schedules;
      return { value: { schedules: listed.map((schedule) => withoutEmpty(inBrief(schedule))) } };
    }
    if (!name) throw refusal(`The action ${action} needs name.`, 'schedule {action: "list"} has the names.');
    if (action === 'add') {
      const added = await schedules.add({ name, cron, every, at, tz, daily_cost_usd, replace, ...workOf(work) });
      const next = 'Nothing more is needed. The action "show" tells what came of each time.';
      return leanAnswer({ ...inBrief(added), notices: added.notices, next });
    }
    if (action === 'show') {
      const shown = await schedules.show({ schedule: name, limit: SHOWN_SLOTS });
      return leanAnswer({ ...inBrief(shown), latest: undefined, slots: shown.slots });
    }
    const { summary, slot } = await schedules.control({ schedule: name, action });
    const next = slot?.plan ? 'Call get_tasks with plan.' : slot?.job_id && 'Call wait_subagent with job_id.';
    const failed = slot?.outcome === 'failed' || slot?.outcome === 'skipped';
    return { ...leanAnswer({ summary, job_id: slot?.job_id, plan: slot?.plan, next }), failed };
  },
};

/** An option that does not apply to the work is refused, since a profile that is dropped in silence would be trusted. */
function workOf(given: Omit<Arguments, 'action'>): Omit<InputOf<'schedules.add'>, 'name'> {
  const { task, send_to, workflow, args, plan, cli, agent, permission_profile, worktree } = given;
  const only = (kind: string, ...names: string[]) => {
    const stray = Object.entries(given).flatMap(([name, value]) => (value && !names.includes(name) ? name : []));
    if (stray.length > 0)
      throw refusal(`${kind} does not go with ${stray.join(', ')}.`, 'Nothing was added. Leave out one or the other.');
  };
  if (plan !== undefined) {
    only('plan', 'plan');
    return { plan: { text: typeof plan === 'string' ? plan : JSON.stringify(plan) } };
  }
  if (workflow !== undefined) {
    only('workflow', 'workflow', 'args', 'cli', 'permission_profile');
    return { workflow: { name: workflow, args, cli, profile: permission_profile as Level | undefined } };
  }
  if (task === undefined) throw refusal('The schedule has nothing to start.', 'Give task, workflow or plan.');
  if (send_to !== undefined) {
    only('send_to', 'send_to', 'task');
    return { send: { alias: send_to, message: task } };
  }
  only('task', 'task', 'cli', 'agent', 'permission_profile', 'worktree');
  return { run: { task, cli, agent, permission_profile, worktree } };
}

function inBrief({
  name,
  state,
  reason,
  when,
  next,
  work,
  daily_budget,
  made_by,
  latest,
}: ResultOf<'schedules.list'>['schedules'][number]) {
  return { name, state, reason, when, next_times: next, work, daily_budget, made_by: made_by ?? 'the user', latest };
}
