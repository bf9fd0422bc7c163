import { join } from 'node:path';
import { ANY_PROVIDERS_ACCOUNT } from '../common/account-variables.ts';
import type { Cli } from '../common/adapter.ts';
import { keychainIn } from '../common/keychain.ts';
import { codexProviderVariables } from './provider.ts';

export const codex: Cli = {
  name: 'codex',
  label: 'Codex',
  command: ['codex'],
  testedVersion: '0.177.3',
  installHint: 'Install it with `npm install -g @openai/codex`.',
  loginHint: 'Log in with `codex login`.',
  capabilities: {
    resume: true,
    steer: true,
    images: true,
    permissions: true,
    questions: true,
    usage: true,
    cost: false,
    context: true,
    compactions: true,
    instructions: true,
    toolList: false,
    mcp: true,
    model: true,
    effort: true,
  },
  profiles: {
    codex_sandbox: {
      level: 'workspace',
      summary: "Runs every tool unasked, inside Squad's sandbox, or Codex's own if your config sets that up.",
      withoutSandbox: 'codex_prompt',
    },
    codex_workspace_auto: { level: 'workspace', summary: "Runs every tool unasked, inside Codex's own sandbox." },
    codex_readonly_auto: { level: 'readonly', summary: 'Reads and runs commands in a sandbox that refuses writes.' },
    codex_prompt: { level: 'prompt', summary: 'Reads freely. Asks before it writes or leaves the sandbox.' },
    codex_full_auto: { level: 'full', summary: 'No sandbox. Never asks.' },
  },
  commonProfiles: {
    readonly: 'codex_readonly_auto',
    prompt: 'codex_prompt',
    workspace: 'codex_sandbox',
    full: 'codex_full_auto',
  },
  statePaths: ({ HOME, CODEX_HOME }) => [
    {
      path: CODEX_HOME || join(HOME, '.codex'),
      except: [
        'config.toml',
        'hooks.json',
        'AGENTS.md',
        'AGENTS.override.md',
        'agents',
        'prompts',
        'rules',
        'skills/squad',
        'packages',
      ],
    },
    keychainIn(HOME),
  ],
  mainAgentVariables: [
    'CODEX_THREAD_ID',
    'CODEX_SESSION_ID',
    'CODEX_SANDBOX*',
    'CODEX_CI',
    'CODEX_MANAGED_*',
    'CODEX_INTERNAL_ORIGINATOR_OVERRIDE',
  ],
  providerVariables: codexProviderVariables,
  accountVariables: [
    ...ANY_PROVIDERS_ACCOUNT,
    'CODEX_HOME',
    'CODEX_ACCESS_TOKEN',
    'OPENAI_ORGANIZATION',
    'OPENAI_PROJECT',
  ],
  attachArguments: (nativeId) => ['resume', nativeId],
  load: async () => (await import('./adapter.ts')).codexAdapter,
};
