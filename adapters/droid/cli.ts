import { join } from 'node:path';
import { keychainIn } from '../common/keychain.ts';
import { preset } from '../presets/cli.ts';
import { settingsFile } from '../presets/project.ts';
import { droidProviderVariables, HOOK_FILES, SETTINGS_FILES } from './settings.ts';

export const droid = preset({
  name: 'droid',
  label: 'Droid',
  command: ['droid'],
  testedVersion: '0.215.0',
  installHint: 'Install it with `npm install -g droid`.',
  loginHint: 'Run `droid` in a terminal and log in, or export FACTORY_API_KEY.',
  lacks: ['questions', 'context'],
  narrowLevels: {
    prompt: 'Asks before it edits a file or runs a command that is not on its allowlist.',
    readonly: 'Every tool is blocked but those that read and search.',
  },
  statePaths: ({ HOME, FACTORY_HOME_OVERRIDE }) => [
    {
      path: join(FACTORY_HOME_OVERRIDE || HOME, '.factory'),
      except: [
        ...SETTINGS_FILES,
        'hooks.json',
        'mcp.json',
        'AGENTS.md',
        'commands',
        'droids',
        'hooks',
        'plugins',
        'skills',
      ],
    },
    keychainIn(HOME),
  ],
  projectFiles: (directory) =>
    [...SETTINGS_FILES, ...HOOK_FILES, 'mcp.json'].map((name) =>
      settingsFile(join(directory, '.factory', name), [
        'commandDenylist',
        'commandBlocklist',
        'includeCoAuthoredByDroid',
      ]),
    ),
  mainAgentVariables: ['DROID_PARENT_SESSION_ID', 'DROID_PROJECT_DIR', 'FACTORY_PROJECT_DIR'],
  providerVariables: droidProviderVariables,
  accountVariables: ['HOME', 'FACTORY_HOME_OVERRIDE', 'FACTORY_API_*'],
  attachArguments: (nativeId) => ['--resume', nativeId],
  load: async () => (await import('./adapter.ts')).droidAdapter,
});
