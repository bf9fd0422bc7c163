/** How the next step is said as a command. Notifications need it, so it cannot be the fronts' alone. */
import type { Wording } from '../../engine/base/index.ts';

/** The words after `squad`. An `action` among the arguments follows them. */
export const COMMAND_OF_STEP: Record<string, string> = {
  up: 'up',
  trust: 'trust',
  attach: 'attach',
  send: 'send',
  inbox: 'inbox',
  'jobs.list': 'jobs ls',
  'jobs.show': 'jobs show',
  'jobs.logs': 'jobs logs',
  'jobs.wait': 'wait',
  'jobs.cancel': 'jobs cancel',
  'jobs.retry': 'jobs retry',
  'choices.list': 'choices ls',
  'choices.resolve': 'choices resolve',
  'subagents.list': 'subagents ls',
  'subagents.sync': 'subagents sync',
  'subagents.apply': 'subagents apply',
  'agents.list': 'agents ls',
  'sessions.list': 'sessions ls',
  'sessions.start': 'sessions new',
  'plans.list': 'tasks ls',
  'plans.show': 'tasks ls',
  'plans.steer': 'tasks',
  'plans.apply': 'tasks apply',
  'tasks.show': 'tasks show',
  'tasks.decide': 'tasks',
  'workflows.list': 'workflows ls',
  'workflows.show': 'workflows show',
  'workflows.rerun': 'workflows rerun',
  'schedules.list': 'schedules ls',
  'schedules.show': 'schedules show',
  'schedules.control': 'schedules',
  'store.export': 'export',
};

/** The flags whose arguments have quite another name. */
export const FLAG_OF_ARGUMENT: Record<string, string> = {
  images: '--image',
  checks: '--check',
  session_id: '--session',
  hard_timeout_ms: '--timeout',
  idempotency_key: '--key',
  output_schema: '--schema',
  max_cost_usd: '--max-cost',
  daily_cost_usd: '--daily-cost',
};

const flagOf = (name: string) =>
  (Object.hasOwn(FLAG_OF_ARGUMENT, name) && FLAG_OF_ARGUMENT[name]) || `--${name.replaceAll('_', '-')}`;

export const COMMAND_WORDING: Wording = {
  step(name, { action, job_id, choice_id, selected, alias, plan, task, schedule, ...options }) {
    const subject = job_id ?? choice_id ?? alias ?? schedule ?? (task ? `${plan}:${task}` : plan);
    const flags = Object.entries(options).flatMap(([key, value]) =>
      value === true ? flagOf(key) : [flagOf(key), value],
    );
    const words = [action, subject, selected, ...flags].filter((word) => typeof word === 'string').map(shellWord);
    return `\`${['squad', Object.hasOwn(COMMAND_OF_STEP, name) ? COMMAND_OF_STEP[name] : name, ...words].join(' ')}\``;
  },
  argument: flagOf,
};

/** A word as it must be typed into a shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
