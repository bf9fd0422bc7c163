/** Every key of the configuration: its type, its default, and what a project's file may do with it. */

import { resolve } from 'node:path';
import { z } from 'zod';
import { properName } from '../../adapters/catalog.ts';
import {
  count,
  dollars,
  duration,
  expandTilde,
  flag,
  formatDuration,
  list,
  parseDuration,
  repositoryPath,
} from '../base/index.ts';
import { isNoWider } from './clis.ts';
import { anchorCommand, command } from './command.ts';
import { BLOCK_STYLES, COMPACTION_ACTIONS } from './context/settings.ts';
import { overlay, routingProfiles } from './models/routing.ts';
import { receiverSetting, webUrl } from './receivers.ts';
import { type Origin, setting } from './setting.ts';

/** Node's timers overflow at 24.8 days. */
const LONGEST_TIMER = parseDuration('24d');

const positive = count.refine((value) => value > 0, 'must be at least 1');
const port = count.refine((value) => value >= 1 && value <= 65535, 'must be from 1 to 65535');
const ratio = z.number().min(0).max(1);
const timer = duration.refine((value) => value <= LONGEST_TIMER, 'must be at most 24d');
const timeout = timer.refine((value) => value > 0, 'must be longer than 0');
const word = z
  .string()
  .trim()
  .regex(/^[^-\p{Cc}]\P{Cc}*$/u, 'takes a name on one line that does not start with "-"');
const keyword = z
  .string()
  .normalize('NFKC')
  .trim()
  .toLowerCase()
  .regex(/^\w[\w-]*$/, 'takes one word of letters, digits, "-" and "_"');
const profile = keyword.overwrite((name) => name.replaceAll('-', '_'));
const cliName = z
  .string()
  .trim()
  .toLowerCase()
  .overwrite(properName)
  .regex(/^[a-z0-9][\w-]{0,63}$/, 'a CLI\'s name takes up to 64 letters, digits, "-" and "_"');
const variables = list(
  z
    .string()
    .trim()
    .regex(/^[\w*.-]{1,200}$/, 'takes names of variables, in which * matches anything'),
);
// The message leaves the value out, since it may hold a password.
const redisUrl = z
  .string()
  .trim()
  .refine((url) => /^rediss?:\/\/./.test(url) && URL.canParse(url), 'takes a URL like redis://localhost:6379');

/** Those after the first two are Agent Squad's, and act as `message_only` there too. */
const CONTEXT_POLICIES = [
  'message_only',
  'with_refs',
  'explicit_delta',
  'receiver_pull',
  'exact_payload',
  'server_generated_summary',
] as const;

/** A key of Agent Squad that has no effect here. */
const unused = z.unknown().optional();

const noHigher = (next: number, current = Number.POSITIVE_INFINITY) => next <= current;
const noneAdded = (next: string[], current: string[] = []) => next.every((name) => current.includes(name));

/** Paths that the `workspace` level may write. Each file adds to those before it. */
const writable = {
  project: (next: string[]) => next.length === 0,
  merge: (next: string[], current: string[] = [], { directory, userHome }: Origin) => [
    ...current,
    ...next.map((path) => resolve(directory, expandTilde(path, userHome))),
  ],
};
const paths = list(
  z
    .string()
    .trim()
    .regex(/^[^\p{Cc}*$]+$/u, 'takes plain paths, which may start with "~/". A folder covers all that is below it'),
);

const subagent = z.object({
  concurrency: setting(positive.optional(), { project: 'never' }),
  profile: setting(profile.optional(), { project: isNoWider }),
  writable: setting(paths.optional(), writable),
  model: setting(word.optional(), { project: 'always' }),
  model_aliases: setting(z.record(keyword, word).optional(), {
    project: 'always',
    merge: (next, current) => ({ ...current, ...next }),
  }),
  effort: setting(keyword.optional(), { project: 'always' }),
  fallback: setting(list(cliName).optional(), { project: noneAdded }),
  protocol: setting(z.enum(['acp', 'pty']).optional(), { project: 'trusted' }),
  input_line: setting(z.string().trim().min(1).optional(), { project: 'trusted' }),
  command: setting(command.optional(), {
    project: 'trusted',
    merge: (next, _current, origin) => anchorCommand(next, origin.directory, origin.userHome),
  }),
  model_profiles: setting(routingProfiles.optional(), {
    project: 'always',
    merge: (next, current = {}) => ({
      ...current,
      ...Object.fromEntries(
        Object.entries(next).map(([pattern, hints]) => [pattern, overlay(current[pattern] ?? {}, hints)]),
      ),
    }),
  }),
  english_input: setting(z.object({ enabled: flag.optional(), minimum_ratio: ratio.optional() }).optional(), {
    project: 'always',
    merge: (next, current) => ({ ...current, ...next }),
  }),
});

const thresholds = z.object({
  warn_tokens: count,
  block_tokens: count,
  warn_ratio: ratio,
  report_min_tokens: count,
  compaction_action: z.enum(COMPACTION_ACTIONS),
});

/** The defaults are in engine/config/context/settings.ts, where subagent-context's own file and variables join these. */
const context = z.object({
  warn_tokens: setting(count.optional(), { project: 'always' }),
  block_tokens: setting(count.optional(), {
    project: (next, current = 350_000) => next > 0 && (next <= current || current === 0),
  }),
  warn_ratio: setting(ratio.optional(), { project: 'always' }),
  report_min_tokens: setting(count.optional(), { project: 'always' }),
  compaction_action: setting(thresholds.shape.compaction_action.optional(), { project: (next) => next === 'block' }),
  models: setting(z.record(z.string(), thresholds.partial()).optional(), { project: 'trusted' }),
  system_message: setting(flag.optional(), { project: 'never' }),
  drain_batch_max: setting(positive.optional(), { project: 'never' }),
  flush_grace_ms: setting(count.optional(), { project: 'never' }),
  state_dir: setting(word.optional(), { project: 'never' }),
  ledger: setting(flag.optional(), { project: 'never' }),
  ledger_max_bytes: setting(count.optional(), { project: 'never' }),
  state_ttl_days: setting(positive.optional(), { project: 'never' }),
  block_style: setting(z.enum(BLOCK_STYLES).optional(), { project: 'never' }),
  deny_once_ttl_seconds: setting(count.optional(), { project: 'never' }),
});

export const configSchema = z.object({
  redis: z
    .object({
      url: setting(redisUrl.optional(), { project: 'never', variable: 'SQUAD_REDIS_URL' }),
      allow_volatile: setting(flag.default(false), { project: 'never' }),
    })
    .prefault({}),
  server: z
    .object({
      host: setting(word.default('127.0.0.1'), { project: 'never' }),
      port: setting(port.default(28771), { project: 'never' }),
      auth: setting(flag.default(true), { project: 'never' }),
      public_url: setting(webUrl.optional(), { project: 'never' }),
      db_path: unused,
    })
    .prefault({}),
  limits: z
    .object({
      concurrency: setting(positive.default(8), { project: 'never' }),
      workers: setting(positive.default(1), { project: 'never' }),
      warm: setting(count.default(8), { project: 'never' }),
      spares: setting(count.default(2), { project: 'never' }),
      idle: setting(timer.default(parseDuration('10m')), { project: noHigher, show: formatDuration }),
      stall: setting(timeout.default(parseDuration('20m')), { project: noHigher, show: formatDuration }),
      timeout: setting(timeout.default(parseDuration('4h')), {
        project: noHigher,
        show: formatDuration,
        variable: 'SQUAD_TIMEOUT',
      }),
      attempts: setting(positive.default(3), { project: noHigher, variable: 'SQUAD_ATTEMPTS' }),
      subagents_per_tree: setting(positive.default(64), { project: noHigher }),
      workflow_agents: setting(positive.default(1000), { project: noHigher }),
      cost_usd: setting(dollars.optional(), { project: noHigher }),
      tokens: setting(count.optional(), { project: noHigher }),
      schedule_cost_usd: setting(dollars.default(5), { project: noHigher }),
      schedule_tokens: setting(count.default(10_000_000), { project: noHigher }),
    })
    .prefault({}),
  env: z
    .object({
      allow: setting(variables.default([]), { project: noneAdded }),
      deny: setting(variables.default([]), {
        project: 'always',
        merge: (next, current) => [...new Set([...current, ...next])],
      }),
    })
    .prefault({}),
  sandbox: z.object({ writable: setting(paths.default([]), writable) }).prefault({}),
  subagents: z.record(cliName, subagent).prefault({}),
  retention: setting(duration.default(parseDuration('30d')), { project: 'never', show: formatDuration }),
  notify: setting(z.array(receiverSetting).default([{ desktop: true }]), {
    project: 'never',
    merge: (next, _current, { directory, userHome }) =>
      next.map((entry) => ({ ...entry, command: entry.command && anchorCommand(entry.command, directory, userHome) })),
  }),
  context: context.prefault({}),
  worktree: z
    .object({
      copy: setting(list(repositoryPath).default([]), { project: 'always' }),
      setup: setting(z.string().trim().optional(), { project: 'trusted' }),
    })
    .prefault({}),
  display: z
    .object({
      preview_lines: setting(count.optional(), { project: 'always' }),
      prompt_preview_lines: setting(count.optional(), { project: 'always' }),
    })
    .prefault({}),
  context_policy: z
    .object({ default: setting(z.enum(CONTEXT_POLICIES).default('message_only'), { project: 'always' }) })
    .prefault({}),
  choice_policy: unused,
  security: unused,
});

export type Config = z.output<typeof configSchema>;
