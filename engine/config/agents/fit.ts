/** What an agent's wishes come to on one CLI, which may not be the one that its file was written for. */

import { BUILT_IN_CLIS, findProfile, narrowest } from '../../../adapters/catalog.ts';
import { type Cli, LEVELS, type Level } from '../../../adapters/common/adapter.ts';
import type { Agent } from './agent.ts';
import type { FoundAgent } from './catalog.ts';
import { canWrite } from './tools.ts';

export const CLAUDE_MODEL = /^(anthropic\/|claude-|(sonnet|opus|haiku|fable)\b)/i;
/** The prefixes by which pi and opencode name the provider that is these CLIs' own. */
const OWN_PROVIDER: Record<string, RegExp> = { claude: /^anthropic\//i, codex: /^openai(-codex)?\//i };

/** The CLIs that suit a file that names none, best first. */
export function likelyClis({ path, model = '', tools }: Agent): string[] {
  const byFolder = path?.includes('/.pi/') ? ['pi'] : path?.includes('/.claude/') ? ['claude'] : [];
  const byModel = CLAUDE_MODEL.test(model) ? ['claude'] : /^(openai|gpt-)/i.test(model) ? ['codex'] : [];
  const byTools = BUILT_IN_CLIS.flatMap(({ name, capabilities }) =>
    tools !== 'all' && capabilities.toolList ? name : [],
  );
  return [...new Set([...byFolder, ...byModel, ...(model.includes('/') ? ['pi', 'opencode'] : []), ...byTools])];
}

/** Undefined where the CLI would not know the model, and should use its own default. */
export function modelOn(cli: Cli, { model, cli: own }: Agent): string | undefined {
  if (!model) return undefined;
  if (cli.name === 'claude' && CLAUDE_MODEL.test(model))
    return model.replace(OWN_PROVIDER.claude ?? '', '').toLowerCase();
  if (OWN_PROVIDER[cli.name]?.test(model)) return model.slice(model.indexOf('/') + 1);
  if (own === cli.name) return model;
  if (model.includes('/')) return ['pi', 'opencode'].includes(cli.name) ? model : undefined;
  const isForAnother = own !== undefined || CLAUDE_MODEL.test(model) || (/^gpt-/i.test(model) && cli.name !== 'codex');
  return isForAnother || !cli.capabilities.model ? undefined : model;
}

/** The level of a profile, also one of another CLI. */
export function profileLevelOf(cli: Cli, profile: string | undefined): Level | undefined {
  const level = LEVELS.find((name) => name === profile);
  if (level) return level;
  return profile === undefined
    ? undefined
    : [cli, ...BUILT_IN_CLIS].map((some) => findProfile(some, profile)?.level).find(Boolean);
}

/** The most that an untrusted file may have: what the user would get without it. */
export function untrustedCeiling(cli: Cli, usual: Level, { untrusted }: FoundAgent): Level | undefined {
  if (!untrusted) return undefined;
  const { profile, tools } = untrusted.hides ?? {};
  const isToolless = tools === 'none' || (Array.isArray(tools) && !canWrite(tools));
  const own = profile === 'auto' ? undefined : profileLevelOf(cli, profile);
  return narrowest(own ?? narrowest(usual, untrusted.usual), isToolless ? 'readonly' : undefined);
}

export function allowedDepth({ max_depth, untrusted }: FoundAgent): number {
  return untrusted ? Math.min(max_depth, untrusted.hides?.max_depth ?? 0) : max_depth;
}
