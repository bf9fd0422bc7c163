/** How the next step is said as a command, and as a call of the library. A front with no way of its own falls back on the command. */
import type { Wording } from '../engine/base/index.ts';

/** The words after `squad`. An `action` among the arguments follows them. */
export const COMMAND_OF_STEP: Record<string, string> = {
  up: 'up',
  trust: 'trust',
  attach: 'attach',
  send: 'send',
  'jobs.list': 'jobs ls',
  'jobs.logs': 'jobs logs',
  'jobs.wait': 'wait',
  'jobs.cancel': 'jobs cancel',
  'jobs.retry': 'jobs retry',
  'choices.list': 'choices ls',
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
};

const flagOf = (name: string) =>
  (Object.hasOwn(FLAG_OF_ARGUMENT, name) && FLAG_OF_ARGUMENT[name]) || `--${name.replaceAll('_', '-')}`;

export const COMMAND_WORDING: Wording = {
  step(name, { action, job_id, alias, plan, task, ...options }) {
    const subject = job_id ?? alias ?? (task ? `${plan}:${task}` : plan);
    const flags = Object.entries(options).flatMap(([key, value]) =>
      value === true ? flagOf(key) : [flagOf(key), value],
    );
    const words = [action, subject, ...flags].filter((word) => typeof word === 'string').map(shellWord);
    return `\`${['squad', Object.hasOwn(COMMAND_OF_STEP, name) ? COMMAND_OF_STEP[name] : name, ...words].join(' ')}\``;
  },
  argument: flagOf,
};

/** Whether a step is something that only a person at a terminal can do. */
const isTerminalStep = (name: string) => ['up', 'trust', 'attach'].includes(name);

export const LIBRARY_WORDING: Wording = {
  step: (name, args) => (isTerminalStep(name) ? COMMAND_WORDING.step(name, args) : `\`${name}(${objectText(args)})\``),
  argument: (name) => name,
};

/** Arguments as a model or a programmer would write them. With none, it is empty. */
export function objectText(args: Record<string, unknown>): string {
  const fields = Object.entries(args).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}: ${JSON.stringify(value)}`,
  );
  return fields.length > 0 ? `{${fields.join(', ')}}` : '';
}

/** A word as it must be typed into a shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
