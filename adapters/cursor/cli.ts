import { join } from 'node:path';
import { keychainIn } from '../common/keychain.ts';
import { preset } from '../presets/cli.ts';
import { hooksIn, settingsFile } from '../presets/project.ts';

/** The user's settings and programs, which the editor shares. */
const OWN_SETTINGS = [
  'mcp.json',
  'hooks.json',
  'argv.json',
  'agents',
  'commands',
  'extensions',
  'hooks',
  'plugins',
  'rules',
  'skills',
];

/** It has no `testedVersion`: the real program needs a Cursor login, so the tests drive a stand-in. */
export const cursor = preset({
  name: 'cursor',
  label: 'Cursor CLI',
  // Its installer also links it as `agent`, a name that too many other programs have.
  command: ['cursor-agent'],
  installHint: 'Install it as https://cursor.com/docs/cli/installation describes.',
  loginHint: 'Log in with `cursor-agent login`, or export CURSOR_API_KEY.',
  lacks: ['permissions', 'questions', 'usage', 'context', 'effort'],
  // It never asks before an edit, so it has no `prompt`.
  narrowLevels: { readonly: "Stays in Cursor's ask mode, and is denied whatever it asks for but reading." },
  // It rewrites its cli-config.json whenever the model is set, so that file has to stay writable.
  statePaths: ({ HOME, CURSOR_CONFIG_DIR, XDG_CONFIG_HOME }) => [
    { path: join(HOME, '.cursor'), except: OWN_SETTINGS },
    { path: join(XDG_CONFIG_HOME || join(HOME, '.config'), 'cursor'), except: OWN_SETTINGS },
    ...(CURSOR_CONFIG_DIR ? [{ path: CURSOR_CONFIG_DIR, except: OWN_SETTINGS }] : []),
    keychainIn(HOME),
  ],
  projectFiles: (directory) => [
    ...['cli.json', 'hooks.json', 'mcp.json'].map((name) => settingsFile(join(directory, '.cursor', name))),
    ...['settings.json', 'settings.local.json'].map((name) => hooksIn(join(directory, '.claude', name))),
  ],
  mainAgentVariables: ['CURSOR_AGENT'],
  providerVariables: () => ['CURSOR_API_*', 'CURSOR_AUTH_TOKEN', 'CURSOR_CONFIG_DIR'],
  accountVariables: ['HOME', 'XDG_CONFIG_HOME', 'CURSOR_CONFIG_DIR', 'CURSOR_API_*', 'CURSOR_AUTH_TOKEN'],
  load: async () => (await import('./adapter.ts')).cursorAdapter,
});
