import { join } from 'node:path';
import { ANY_PROVIDERS_ACCOUNT } from '../common/account-variables.ts';
import type { Cli } from '../common/adapter.ts';
import { kimiProviderVariables } from './provider.ts';

export const kimi: Cli = {
  name: 'kimi',
  label: 'Kimi Code',
  command: ['kimi'],
  testedVersion: '2.1.0',
  installHint: 'Install it with `npm install -g @moonshot-ai/kimi-code`.',
  loginHint: 'Log in with `kimi login`.',
  capabilities: {
    resume: true,
    steer: false,
    images: true,
    permissions: true,
    questions: true,
    usage: true,
    cost: false,
    context: true,
    compactions: true,
    instructions: false,
    toolList: false,
    mcp: true,
    model: true,
    effort: true,
  },
  profiles: {
    kimi_sandbox: {
      level: 'workspace',
      summary: "Runs every tool unasked, inside Squad's sandbox.",
      runsAs: 'kimi_auto',
      withoutSandbox: 'kimi_prompt',
    },
    kimi_auto: { level: 'full', summary: 'Allows every tool. Questions and plan reviews are still relayed.' },
    kimi_prompt: { level: 'prompt', summary: 'Asks before it edits a file or runs a command.' },
    kimi_readonly: { level: 'readonly', summary: 'Reads and searches. Every write and command is denied.' },
  },
  commonProfiles: { readonly: 'kimi_readonly', prompt: 'kimi_prompt', workspace: 'kimi_sandbox', full: 'kimi_auto' },
  statePaths: ({ HOME, KIMI_CODE_HOME }) => [
    {
      path: KIMI_CODE_HOME || join(HOME, '.kimi-code'),
      except: ['config.toml', 'mcp.json', 'AGENTS.md', 'skills', 'plugins'],
    },
  ],
  mainAgentVariables: [],
  providerVariables: kimiProviderVariables,
  accountVariables: [...ANY_PROVIDERS_ACCOUNT, 'KIMI_CODE_HOME'],
  attachArguments: (nativeId) => ['--session', nativeId],
  load: async () => (await import('./adapter.ts')).kimiAdapter,
};
