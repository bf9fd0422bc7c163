import type { Cli } from '../adapter.ts';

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
    antigravity_sandbox: {
      level: 'workspace',
      summary: "Edits files in its directory and runs commands in agy's sandbox. Whatever would ask is denied.",
    },
    antigravity_auto: { level: 'full', summary: 'Skips all permission checks.' },
    antigravity_prompt: { level: 'prompt', summary: 'Relays each permission request that agy makes.' },
    antigravity_readonly: { level: 'readonly', summary: "Stays in agy's plan mode, and is denied every change." },
  },
  commonProfiles: { auto: 'antigravity_sandbox', prompt: 'antigravity_prompt', readonly: 'antigravity_readonly' },
  hostVariables: [],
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
