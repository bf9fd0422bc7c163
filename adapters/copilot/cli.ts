import { join } from 'node:path';
import type { Place } from '../common/adapter.ts';
import { keychainIn } from '../common/keychain.ts';
import { entriesOf, readSettings, settingsFolder, valueAt } from '../common/settings.ts';
import { preset } from '../presets/cli.ts';
import { filesBelow, hooksIn, settingsFile } from '../presets/project.ts';

export const copilot = preset({
  name: 'copilot',
  label: 'GitHub Copilot CLI',
  command: ['copilot'],
  versionLine: /GitHub Copilot CLI|^\d+\.\d+\.\d+/,
  testedVersion: '1.0.102',
  installHint: 'Install it with `npm install -g @github/copilot`.',
  loginHint: 'Log in with `copilot login`, or with a provider of your own, check COPILOT_PROVIDER_API_KEY.',
  lacks: ['questions'],
  narrowLevels: {
    prompt: 'Asks before it edits a file or runs a command.',
    readonly: 'Has only the tools that read and search files.',
  },
  statePaths: ({ HOME, COPILOT_HOME }) => [
    {
      path: COPILOT_HOME || join(HOME, '.copilot'),
      except: [
        ...['config.json', 'settings.json', 'mcp-config.json', 'lsp-config.json', 'permissions-config.json'],
        ...['copilot-instructions.md', 'instructions', 'agents', 'extensions', 'hooks', 'installed-plugins', 'skills'],
      ],
    },
    // On macOS it unpacks itself here. On Linux that is in ~/.cache, which every sandbox may write.
    { path: join(HOME, 'Library/Caches/copilot'), isOptional: process.platform !== 'darwin' },
    keychainIn(HOME),
  ],
  projectFiles: (directory) => [
    ...filesBelow(join(directory, '.github/hooks'), 'its hooks'),
    ...filesBelow(join(directory, '.github/extensions'), 'its code'),
    settingsFile(join(directory, '.github/lsp.json')),
    ...['settings.json', 'settings.local.json'].flatMap((name) => [
      settingsFile(join(directory, '.github/copilot', name), ['model', 'effortLevel', 'companyAnnouncements']),
      hooksIn(join(directory, '.claude', name)),
    ]),
  ],
  mainAgentVariables: ['COPILOT_CLI', 'COPILOT_AGENT_SESSION_ID'],
  // A general GitHub token opens much more than Copilot, so it is passed on only where it is the only login.
  providerVariables: (place) => ['COPILOT_*', 'GH_HOST', ...(hasOwnLogin(place) ? [] : ['GH_TOKEN', 'GITHUB_TOKEN'])],
  accountVariables: ['HOME', 'COPILOT_HOME', 'COPILOT_PROVIDER_*', 'COPILOT_G*', 'GH_HOST', 'GH_TOKEN', 'GITHUB_TOKEN'],
  attachArguments: (nativeId) => [`--resume=${nativeId}`],
  load: async () => (await import('./adapter.ts')).copilotAdapter,
});

function hasOwnLogin(place: Place): boolean {
  if (place.env.COPILOT_GITHUB_TOKEN || place.env.COPILOT_PROVIDER_BASE_URL) return true;
  const state = readSettings(join(settingsFolder(place, 'COPILOT_HOME', '.copilot'), 'config.json'));
  return ['loggedInUsers', 'logged_in_users'].some((key) => entriesOf(valueAt(state, key)).length > 0);
}
