/** Claude Code is pointed at a cloud by a switch, which is set in the environment or under `env` in its settings. */
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Place } from '../common/adapter.ts';
import { AZURE, BEDROCK, VERTEX } from '../common/providers.ts';
import {
  directoriesDownTo,
  flagValues,
  parseSettings,
  readSettings,
  settingsFolder,
  shellVariablesIn,
  textIn,
  valueAt,
} from '../common/settings.ts';

const SWITCHES = {
  CLAUDE_CODE_USE_BEDROCK: BEDROCK,
  CLAUDE_CODE_USE_MANTLE: BEDROCK,
  CLAUDE_CODE_USE_ANTHROPIC_AWS: BEDROCK,
  CLAUDE_CODE_USE_VERTEX: VERTEX,
  CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: VERTEX,
  CLAUDE_CODE_USE_FOUNDRY: AZURE,
};

/** Settings that hold a shell command which fetches a credential. */
const HELPERS = ['apiKeyHelper', 'awsAuthRefresh', 'awsCredentialExport', 'gcpAuthRefresh'];

const MANAGED = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

export function claudeProviderVariables(place: Place): string[] {
  const layers = [{ env: place.env }, ...settingsOf(place)];
  const isOn = (name: string) => {
    const value = layers.map((layer) => valueAt(layer, 'env', name)).findLast((found) => found !== undefined);
    return /^(1|true|yes|on)$/i.test(String(value).trim());
  };
  return [
    ...['ANTHROPIC_*', 'CLAUDE_CODE_*'],
    ...Object.entries(SWITCHES).flatMap(([name, variables]) => (isOn(name) ? variables : [])),
    ...HELPERS.flatMap((helper) => shellVariablesIn(textIn(layers, helper))),
  ];
}

/** From the weakest to the strongest. */
function settingsOf(place: Place): unknown[] {
  const state = readSettings(join(settingsFolder(place, 'CLAUDE_CONFIG_DIR', '.'), '.claude.json'));
  const directories = directoriesDownTo(place.cwd);
  const trustedFrom = directories.findIndex((path) => valueAt(state, 'projects', path, 'hasTrustDialogAccepted'));
  const project = (trustedFrom < 0 ? [] : directories.slice(trustedFrom)).flatMap((directory) =>
    ['settings.json', 'settings.local.json'].map((file) => join(directory, '.claude', file)),
  );
  const flagged = flagValues(place.command, '--settings').map((value) =>
    value.trimStart().startsWith('{') ? parseSettings(value, 'json') : readSettings(resolve(place.cwd, value)),
  );
  const user = join(settingsFolder(place, 'CLAUDE_CONFIG_DIR', '.claude'), 'settings.json');
  return [state, ...[user, ...project].map(readSettings), ...flagged, ...managedFiles().map(readSettings)];
}

function managedFiles(): string[] {
  const folder = join(MANAGED, 'managed-settings.d');
  const parts = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return [join(MANAGED, 'managed-settings.json'), ...parts.sort().map((name) => join(folder, name))];
}
