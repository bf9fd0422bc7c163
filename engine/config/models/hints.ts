/** Squad's own routing hints. They follow how makers position their model families, and are not measurements. */
import type { RoutingProfile, RoutingProfiles } from './routing.ts';

/** Raise this with every change below. */
export const HINTS_VERSION = 1;

const LARGE: RoutingProfile = {
  summary: 'A top tier: likely the most thorough, and the dearest',
  recommended_for: ['design', 'hard bugs', 'review'],
  avoid_for: ['bulk edits'],
  cost_tier: 'high',
  latency_tier: 'slow',
  priority: 85,
};

const GENERAL: RoutingProfile = {
  summary: 'A general tier: a fair first pick for coding',
  recommended_for: ['implementation', 'tests', 'review'],
  avoid_for: [],
  cost_tier: 'medium',
  latency_tier: 'medium',
  priority: 75,
};

const SMALL: RoutingProfile = {
  summary: 'A small tier: likely quick and cheap; check its work',
  recommended_for: ['search', 'summaries', 'routine edits'],
  avoid_for: ['design', 'security review'],
  cost_tier: 'low',
  latency_tier: 'fast',
  priority: 60,
};

/** By family, so that they hold for a model under any CLI and provider prefix. */
export const MODEL_HINTS: RoutingProfiles = {
  '*fable*': LARGE,
  '*opus*': LARGE,
  '*sonnet*': GENERAL,
  '*haiku*': SMALL,
  '*gpt-*': GENERAL,
  '*gpt-*-pro*': LARGE,
  '*gpt-*-mini*': SMALL,
  '*gpt-*-nano*': SMALL,
  '*gpt-*-luna*': SMALL,
  '*gemini-*pro*': LARGE,
  '*gemini-*flash*': SMALL,
  '*kimi*': GENERAL,
  '*deepseek*': GENERAL,
  '*glm-*': GENERAL,
  '*qwen*coder*': GENERAL,
};

interface CliHints {
  roles: string[];
  strengths: string;
  weaknesses: string;
}

const ANY_ROLE = ['implementer', 'reviewer', 'researcher'];

/** What Squad can and cannot do through each CLI. */
const CLI_HINTS: Record<string, CliHints> = {
  codex: {
    roles: ANY_ROLE,
    strengths: 'Runs commands in a sandbox, also when read-only',
    weaknesses: 'By default has no network and cannot commit',
  },
  claude: {
    roles: ANY_ROLE,
    strengths: 'Takes a list of tools, and reports its cost',
    weaknesses: 'Runs no commands when read-only',
  },
  opencode: { roles: ANY_ROLE, strengths: 'Reaches the models of many providers', weaknesses: 'Slow to start' },
  kimi: { roles: ANY_ROLE, strengths: "Moonshot's models", weaknesses: 'Reports no cost' },
  pi: { roles: ANY_ROLE, strengths: 'Quick to start, with many providers', weaknesses: 'Has no sandbox' },
  antigravity: {
    roles: ANY_ROLE,
    strengths: "Google's models",
    weaknesses: 'Squad is not tested against the real program',
  },
  gemini: { roles: ANY_ROLE, strengths: "Google's models", weaknesses: 'Takes no choice of effort' },
  qwen: { roles: ANY_ROLE, strengths: "Alibaba's models, and other providers'", weaknesses: 'Slow to start' },
  copilot: { roles: ANY_ROLE, strengths: "Many makers' models on a GitHub plan", weaknesses: 'Reports no cost' },
  droid: { roles: ANY_ROLE, strengths: "Many makers' models on a Factory plan", weaknesses: 'Reports no context size' },
  cursor: {
    roles: ANY_ROLE,
    strengths: "Many makers' models on a Cursor plan",
    weaknesses: 'Has no prompt profile. Squad is not tested against the real program',
  },
  goose: {
    roles: ANY_ROLE,
    strengths: 'Reaches the models of many providers',
    weaknesses: 'Has no readonly profile. Squad is not tested against the real program',
  },
  mock: {
    roles: ['testing'],
    strengths: 'Needs no login',
    weaknesses: 'Has no model and only echoes: never use it for real work',
  },
};

export function cliHints(name: string): CliHints {
  return CLI_HINTS[name] ?? { roles: [], strengths: "From the user's config", weaknesses: '' };
}
