/** Codex uses the entry of `model_providers` that `model_provider` names, and that entry names its variables. */
import { join } from 'node:path';
import type { Place } from '../common/adapter.ts';
import { cloudVariables } from '../common/providers.ts';
import {
  flagValues,
  parseSettings,
  readSettings,
  settingsFolder,
  shellVariablesIn,
  textIn,
  textsOf,
  valueAt,
} from '../common/settings.ts';

export function codexProviderVariables(place: Place): string[] {
  const layers = settingsOf(place);
  const id = textIn(layers, 'model_provider') ?? 'openai';
  const entries = layers.map((layer) => valueAt(layer, 'model_providers', id));
  const key = textIn(entries, 'env_key');
  const headers = entries.flatMap((entry) => textsOf(valueAt(entry, 'env_http_headers')));
  if (key) return [key, ...headers];
  if (id === 'openai') return ['OPENAI_API_KEY', 'OPENAI_BASE_URL', 'CODEX_*', ...headers];
  // With no key, it signs in through its cloud's own library or through a command of the user's.
  const commands = entries.map((entry) => valueAt(entry, 'auth'));
  return [...cloudVariables(`${id} ${textIn(entries, 'base_url')}`), ...shellVariablesIn(commands), ...headers];
}

/** From the weakest to the strongest. */
function settingsOf(place: Place): unknown[] {
  const folder = settingsFolder(place, 'CODEX_HOME', '.codex');
  const profiles = flagValues(place.command, '--profile', '-p').map((name) => join(folder, `${name}.config.toml`));
  const files = ['/etc/codex/config.toml', join(folder, 'config.toml'), ...profiles].map(readSettings);
  // Codex takes a value that is not TOML as plain text.
  const overrides = flagValues(place.command, '--config', '-c').map(
    (pair) =>
      parseSettings(pair, 'toml') ??
      parseSettings(
        pair.replace(/(?<==).*/s, (text) => JSON.stringify(text)),
        'toml',
      ),
  );
  return [...files, ...overrides, readSettings('/etc/codex/managed_config.toml')];
}
