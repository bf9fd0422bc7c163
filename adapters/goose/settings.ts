/** Where Goose keeps its files, and which provider its config names. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Place } from '../common/adapter.ts';
import { variablesOfProvider } from '../common/providers.ts';
import { readSettings, textIn } from '../common/settings.ts';
import { loadYaml } from '../text/yaml.ts';

/** Not `GOOSE_*`: the migration tool of the same name keeps a database's password in one of those. */
const OWN_VARIABLES = ['GOOSE_PROVIDER*', 'GOOSE_MODEL', 'GOOSE_PATH_ROOT', 'GOOSE_DISABLE_KEYRING'];

export function gooseFolders(env: Record<string, string>) {
  const folder = (name: string, variable: string, usual: string) =>
    env.GOOSE_PATH_ROOT
      ? join(env.GOOSE_PATH_ROOT, name)
      : join(env[variable] || join(env.HOME ?? '/', usual), 'goose');
  return {
    config: folder('config', 'XDG_CONFIG_HOME', '.config'),
    data: folder('data', 'XDG_DATA_HOME', '.local/share'),
    state: folder('state', 'XDG_STATE_HOME', '.local/state'),
  };
}

export function gooseProviderVariables({ env }: Place): string[] {
  const { config: folder } = gooseFolders(env);
  const config = [readConfig(join(folder, 'config.yaml'))];
  const provider = env.GOOSE_PROVIDER || textIn(config, 'active_provider') || textIn(config, 'GOOSE_PROVIDER');
  if (!provider) return OWN_VARIABLES;
  const customKey = textIn([readSettings(join(folder, 'custom_providers', `${provider}.json`))], 'api_key_env');
  const named = [`${provider.toUpperCase()}_HOST`, ...(provider === 'databricks' ? ['DATABRICKS_TOKEN'] : [])];
  return [...OWN_VARIABLES, ...(customKey ? [customKey] : [...variablesOfProvider(provider), ...named])];
}

/** A file that is missing or broken counts as empty: Goose itself reports it. */
function readConfig(path: string): unknown {
  try {
    return loadYaml(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}
