import { join } from 'node:path';
import { ANY_PROVIDERS_ACCOUNT } from '../common/account-variables.ts';
import type { Cli } from '../common/adapter.ts';
import { opencodeProjectFiles } from './project.ts';
import { opencodeProviderVariables } from './provider.ts';

export const opencode: Cli = {
  name: 'opencode',
  label: 'opencode',
  command: ['opencode'],
  testedVersion: '1.19.5',
  installHint: 'Install it with `npm install -g opencode-ai`.',
  loginHint: 'Log in with `opencode auth login`.',
  capabilities: {
    resume: true,
    steer: false,
    images: true,
    permissions: true,
    questions: false,
    usage: true,
    cost: true,
    context: true,
    compactions: true,
    instructions: true,
    toolList: true,
    mcp: true,
    model: true,
    effort: true,
  },
  profiles: {
    opencode_sandbox: {
      level: 'workspace',
      summary: "Runs every tool unasked, inside Squad's sandbox.",
      runsAs: 'opencode_auto',
      withoutSandbox: 'opencode_prompt',
    },
    opencode_auto: { level: 'full', summary: "Allows whatever opencode's own config does not deny." },
    opencode_prompt: { level: 'prompt', summary: 'Asks before it does anything but read and search files.' },
    opencode_readonly: { level: 'readonly', summary: 'Has only the tools that read and search files.' },
  },
  commonProfiles: {
    readonly: 'opencode_readonly',
    prompt: 'opencode_prompt',
    workspace: 'opencode_sandbox',
    full: 'opencode_auto',
  },
  editCreatesFiles: true,
  statePaths: ({ HOME, XDG_DATA_HOME, XDG_STATE_HOME, XDG_CONFIG_HOME }) => [
    { path: join(XDG_DATA_HOME || join(HOME, '.local/share'), 'opencode') },
    { path: join(XDG_STATE_HOME || join(HOME, '.local/state'), 'opencode') },
    // It installs the packages that its plugins need beside its config.
    {
      path: join(XDG_CONFIG_HOME || join(HOME, '.config'), 'opencode'),
      except: [
        ...['opencode.json', 'opencode.jsonc', 'config.json', 'AGENTS.md'],
        ...['agent', 'command', 'plugin', 'skill', 'tool'].flatMap((folder) => [folder, `${folder}s`]),
      ],
    },
  ],
  projectFiles: opencodeProjectFiles,
  projectFolders: ['agent', 'command', 'skill'].flatMap((name) => [`.opencode/${name}`, `.opencode/${name}s`]),
  mainAgentVariables: [
    'OPENCODE',
    'OPENCODE_PID',
    'OPENCODE_CLIENT',
    'OPENCODE_SERVER_PASSWORD',
    'OPENCODE_SERVER_USERNAME',
  ],
  providerVariables: opencodeProviderVariables,
  accountVariables: [
    ...ANY_PROVIDERS_ACCOUNT,
    'XDG_DATA_HOME',
    'XDG_CONFIG_HOME',
    'OPENCODE_CONFIG',
    'OPENCODE_CONFIG_DIR',
    'OPENCODE_AUTH_CONTENT',
  ],
  attachArguments: (nativeId) => ['--session', nativeId],
  load: async () => (await import('./adapter.ts')).opencodeAdapter,
};
