/**
 * The context guard's settings, under subagent-context's names. This file loads no library, because a hook that runs
 * on every tool call reads it.
 */

import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  asFlag,
  asNumber,
  decodeText,
  type Environment,
  expandTilde,
  fromJson,
  type Home,
  isMap,
  messageOf,
  userHome,
} from '../../base/index.ts';

export const COMPACTION_ACTIONS = ['off', 'warn', 'block'] as const;
export const BLOCK_STYLES = ['deny_once', 'ask'] as const;

/** What may differ by model. */
export interface Thresholds {
  warn_tokens: number;
  /** 0 never blocks. */
  block_tokens: number;
  /** Of the window. 0 turns it off. */
  warn_ratio: number;
  report_min_tokens: number;
  compaction_action: (typeof COMPACTION_ACTIONS)[number];
}

export interface ContextSettings extends Thresholds {
  /** By a part of the model's id. */
  models: Record<string, Partial<Thresholds>>;
  system_message: boolean;
  drain_batch_max: number;
  flush_grace_ms: number;
  state_dir: string;
  ledger: boolean;
  ledger_max_bytes: number;
  state_ttl_days: number;
  block_style: (typeof BLOCK_STYLES)[number];
  deny_once_ttl_seconds: number;
}

type Readers<T> = { [Name in keyof T]: (value: unknown) => T[Name] | undefined };

const whole =
  (least = 0, most = Number.MAX_SAFE_INTEGER) =>
  (value: unknown) => {
    const number = asNumber(value);
    return Number.isInteger(number) && (number as number) >= 0
      ? Math.min(most, Math.max(least, number as number))
      : undefined;
  };
const oneOf =
  <Word extends string>(words: readonly Word[]) =>
  (value: unknown) =>
    words.find((word) => word === String(value).trim().toLowerCase());
const flag = (value: unknown) => [true, false].find((truth) => truth === asFlag(value));

const THRESHOLD_READERS: Readers<Thresholds> = {
  warn_tokens: whole(),
  block_tokens: whole(),
  warn_ratio: (value) =>
    [asNumber(value)].find((ratio): ratio is number => typeof ratio === 'number' && ratio >= 0 && ratio <= 1),
  report_min_tokens: whole(),
  compaction_action: oneOf(COMPACTION_ACTIONS),
};

const READERS: Readers<ContextSettings> = {
  ...THRESHOLD_READERS,
  models(value) {
    const given = fromJson(value);
    if (!isMap(given)) return undefined;
    return Object.fromEntries(
      Object.entries(given).map(([part, own]) => [part, read(THRESHOLD_READERS, own, () => {})]),
    );
  },
  system_message: flag,
  drain_batch_max: whole(1),
  flush_grace_ms: whole(0, 8000),
  state_dir: (value) => (typeof value === 'string' && value.trim()) || undefined,
  ledger: flag,
  ledger_max_bytes: whole(65_536),
  state_ttl_days: whole(1),
  block_style: oneOf(BLOCK_STYLES),
  deny_once_ttl_seconds: whole(30, 86_400),
};

function read<T>(readers: Readers<T>, layer: unknown, onBad: (name: string) => void): Partial<T> {
  const values: Partial<T> = {};
  for (const name of Object.keys(readers) as (keyof T & string)[]) {
    const given = isMap(layer) ? layer[name] : undefined;
    if (given === undefined || given === null || given === '') continue;
    const value = readers[name](given);
    if (value === undefined) onBad(name);
    else values[name] = value;
  }
  return values;
}

/** Later wins: the defaults, subagent-context's own file, Squad's `context`, the variables. A bad value is passed over. */
export function loadContextSettings(
  home: Home,
  env: Environment,
  configured: object = {},
): { settings: ContextSettings; problems: string[] } {
  const problems: string[] = [];
  const file = env.SUBAGENT_CONTEXT_CONFIG || join(userHome(env), '.claude', 'subagent-context.json');
  const variable = (name: string) => `SUBAGENT_CONTEXT_${name.toUpperCase()}`;
  const variables = Object.fromEntries(Object.keys(READERS).map((name) => [name, env[variable(name)]]));
  const settings: ContextSettings = {
    warn_tokens: 250_000,
    block_tokens: 350_000,
    warn_ratio: 0.75,
    report_min_tokens: 0,
    compaction_action: 'warn',
    models: {},
    system_message: true,
    drain_batch_max: 20,
    flush_grace_ms: 4000,
    state_dir: home.path('context'),
    ledger: true,
    ledger_max_bytes: 5_000_000,
    state_ttl_days: 7,
    block_style: 'deny_once',
    deny_once_ttl_seconds: 900,
    ...read(READERS, readJson(file, problems), (name) =>
      problems.push(`${name} in ${file} is not valid, and is ignored.`),
    ),
    ...read(READERS, configured, () => {}),
    ...read(READERS, variables, (name) => problems.push(`${variable(name)} is not valid, and is ignored.`)),
  };
  settings.state_dir = resolve(userHome(env), expandTilde(settings.state_dir, '.'));
  return { settings: settings, problems };
}

function readJson(file: string, problems: string[]): unknown {
  if (!existsSync(file)) return {};
  try {
    const text = decodeText(readFileSync(file), file);
    return text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    problems.push(`${file} is ignored: ${messageOf(error)}`);
    return {};
  }
}

/** The longest part that occurs in the model's id wins. */
export function thresholdsFor(settings: Thresholds & Pick<ContextSettings, 'models'>, model = ''): Thresholds {
  const parts = Object.keys(settings.models).filter((part) => part && model.toLowerCase().includes(part.toLowerCase()));
  const [longest = ''] = parts.sort((a, b) => b.length - a.length);
  return { ...settings, ...(longest && settings.models[longest]) };
}
