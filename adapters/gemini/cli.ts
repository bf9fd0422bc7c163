import { join } from 'node:path';
import { geminiProviderVariables } from '../common/gemini-login.ts';
import { keychainIn } from '../common/keychain.ts';
import { preset } from '../presets/cli.ts';
import { geminiProjectFiles, ownTrust } from './project.ts';

export const gemini = preset({
  name: 'gemini',
  label: 'Gemini CLI',
  command: ['gemini'],
  testedVersion: '0.72.0',
  installHint: 'Install it with `npm install -g @google/gemini-cli`.',
  loginHint: 'Run `gemini` in a terminal and sign in, or export GEMINI_API_KEY.',
  lacks: ['questions', 'effort'],
  narrowLevels: {
    prompt: 'Asks before it edits a file or runs a command that may change something.',
    readonly: 'Has no tool that edits files or runs commands, and none of your MCP servers.',
  },
  statePaths: ({ HOME, GEMINI_CLI_HOME }) => [
    {
      path: join(GEMINI_CLI_HOME || HOME, '.gemini'),
      except: [
        ...['settings.json', 'GEMINI.md', '.env', 'trustedFolders.json', 'trusted_hooks.json'],
        ...['agents', 'commands', 'extensions', 'hooks', 'policies', 'skills'],
        // Antigravity keeps its settings in the same folder.
        ...['config', 'antigravity-cli'],
      ],
    },
    keychainIn(HOME),
  ],
  projectFiles: geminiProjectFiles,
  trustsProject: (place, directories) => directories.some((directory) => ownTrust(place, directory) === true),
  mainAgentVariables: ['GEMINI_CLI'],
  providerVariables: (place) => [...geminiProviderVariables(place), 'GOOGLE_CLOUD_PROJECT*'],
  accountVariables: [
    ...['HOME', 'GEMINI_CLI_HOME', 'GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_*_BASE_URL'],
    ...['GOOGLE_CLOUD_PROJECT', 'GOOGLE_APPLICATION_CREDENTIALS'],
  ],
  attachArguments: (nativeId) => ['--resume', nativeId],
  load: async () => (await import('./adapter.ts')).geminiAdapter,
});
