import { join } from 'node:path';
import { ANY_PROVIDERS_ACCOUNT } from '../common/account-variables.ts';
import { keychainIn } from '../common/keychain.ts';
import { preset } from '../presets/cli.ts';
import { filesBelow } from '../presets/project.ts';
import { gooseFolders, gooseProviderVariables } from './settings.ts';

/** It has no `testedVersion`: no package registry that the tests use has the real program, so they drive a stand-in. */
export const goose = preset({
  name: 'goose',
  label: 'Goose',
  command: ['goose'],
  versionLine: /^\s*(goose )?\d+\.\d+\.\d+/,
  installHint: 'Install it as https://goose-docs.ai/docs/getting-started/installation describes.',
  loginHint: 'Set up a provider with `goose configure`.',
  lacks: ['questions', 'effort'],
  // It reads files through its shell, so a Goose that may run no command could do nothing. It has no `readonly`.
  narrowLevels: { prompt: 'Asks before each tool that you have not allowed in Goose itself.' },
  statePaths(env) {
    const { config, data, state } = gooseFolders(env);
    const settings = [
      'config.yaml',
      'permission.yaml',
      '.goosehints',
      'AGENTS.md',
      'custom_providers',
      'prompts',
      'recipes',
      'skills',
    ];
    // The providers that log in with a browser keep their tokens beside the config. A schedule would run unconfined.
    return [
      { path: config, except: settings },
      { path: data, except: ['schedule.json', 'scheduled_recipes'] },
      { path: state },
      keychainIn(env.HOME),
    ];
  },
  projectFiles: (directory) => filesBelow(join(directory, '.agents/plugins'), 'a plugin, which may have hooks'),
  mainAgentVariables: ['GOOSE_TERMINAL'],
  providerVariables: gooseProviderVariables,
  accountVariables: [...ANY_PROVIDERS_ACCOUNT, 'XDG_CONFIG_HOME', 'GOOSE_PATH_ROOT', 'GOOSE_PROVIDER'],
  attachArguments: (nativeId) => ['session', '--resume', '--session-id', nativeId],
  load: async () => (await import('./adapter.ts')).gooseAdapter,
});
