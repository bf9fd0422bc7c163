import { join } from 'node:path';
import type { Cli } from '../common/adapter.ts';
import { keychainIn } from '../common/keychain.ts';

/** It has no `testedVersion`: the real program needs a Google login, so the tests drive a stand-in. */
export const antigravity: Cli = {
  name: 'antigravity',
  aliases: ['agy'],
  label: 'Antigravity',
  command: ['agy'],
  installHint: 'Install the Antigravity CLI as https://antigravity.google/docs/cli describes.',
  loginHint: 'Run `agy` in a terminal and sign in.',
  // With `agy acp`. Older versions relay no questions and take no MCP servers.
  capabilities: {
    resume: true,
    steer: false,
    images: true,
    permissions: true,
    questions: true,
    usage: true,
    cost: false,
    context: false,
    compactions: false,
    instructions: false,
    toolList: false,
    mcp: true,
    model: true,
    effort: true,
  },
  profiles: {
    antigravity_workspace: {
      level: 'workspace',
      summary: "Runs every tool unasked, inside Squad's sandbox.",
      runsAs: 'antigravity_auto',
      withoutSandbox: 'antigravity_prompt',
    },
    antigravity_sandbox: {
      level: 'workspace',
      summary: "Edits files in its directory and runs commands in agy's sandbox. Whatever would ask is denied.",
    },
    antigravity_auto: { level: 'full', summary: 'Skips all permission checks.' },
    antigravity_prompt: { level: 'prompt', summary: 'Relays each permission request that agy makes.' },
    antigravity_readonly: { level: 'readonly', summary: "Stays in agy's plan mode, and is denied every change." },
  },
  commonProfiles: {
    readonly: 'antigravity_readonly',
    prompt: 'antigravity_prompt',
    workspace: 'antigravity_workspace',
    full: 'antigravity_auto',
  },
  statePaths: ({ HOME }) => [
    { path: join(HOME, '.gemini'), except: ['settings.json', 'GEMINI.md', 'antigravity-cli/settings.json'] },
    keychainIn(HOME),
  ],
  mainAgentVariables: [],
  providerVariables: () => ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'ANTIGRAVITY_*'],
  accountVariables: [
    'HOME',
    'GEMINI_API_KEY',
    'GOOGLE_GEMINI_BASE_URL',
    'GOOGLE_CLOUD_PROJECT',
    'GOOGLE_APPLICATION_CREDENTIALS',
  ],
  attachArguments: (nativeId) => ['--conversation', nativeId],
  load: async () => (await import('./adapter.ts')).antigravityAdapter,
};
