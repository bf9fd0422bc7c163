import { join } from 'node:path';
import { ANY_PROVIDERS_ACCOUNT } from '../common/account-variables.ts';
import { preset } from '../presets/cli.ts';
import { envFile, filesBelow, settingsFile } from '../presets/project.ts';
import { qwenProviderVariables } from './provider.ts';

export const qwen = preset({
  name: 'qwen',
  label: 'Qwen Code',
  command: ['qwen'],
  testedVersion: '0.24.4',
  installHint: 'Install it with `npm install -g @qwen-code/qwen-code`.',
  loginHint: 'Run `qwen` in a terminal and set up a provider with /auth.',
  // It decides by rules of its own whether a model sees an image, and goes on without it if not.
  lacks: ['questions', 'images'],
  narrowLevels: {
    prompt: 'Asks before it edits a file or runs a command that may change something.',
    readonly: 'Has no tool that edits files or runs commands, and none of your MCP servers.',
  },
  statePaths: ({ HOME, QWEN_HOME, QWEN_RUNTIME_DIR }) => [
    {
      path: QWEN_HOME || join(HOME, '.qwen'),
      except: [
        ...['settings.json', 'QWEN.md', 'AGENTS.md', '.env', 'trustedFolders.json', 'mcpApprovals.json'],
        ...['agents', 'commands', 'hooks', 'rules', 'skills', 'workflows'],
      ],
    },
    ...(QWEN_RUNTIME_DIR ? [{ path: QWEN_RUNTIME_DIR }] : []),
  ],
  // The servers in a project's .mcp.json are not among these, since Qwen Code has each one approved by the user.
  projectFiles: (directory) => [
    settingsFile(join(directory, '.qwen/settings.json'), ['ui', 'contextFileName']),
    ...['.env', '.qwen/.env'].map((name) => envFile(join(directory, name))),
    ...['.qwen', '.agents'].flatMap((name) =>
      filesBelow(join(directory, name, 'skills'), 'a skill, which may have hooks'),
    ),
  ],
  mainAgentVariables: [
    ...['QWEN_CODE', 'QWEN_CODE_SESSION_ID', 'QWEN_CODE_AGENT_ID', 'QWEN_CODE_PROMPT_ID'],
    ...['QWEN_CODE_PROJECT_DIR', 'QWEN_CODE_MESSAGING_*'],
  ],
  providerVariables: qwenProviderVariables,
  accountVariables: [...ANY_PROVIDERS_ACCOUNT, 'QWEN_HOME'],
  attachArguments: (nativeId) => ['--resume', nativeId],
  load: async () => (await import('./adapter.ts')).qwenAdapter,
});
