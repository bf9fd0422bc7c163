/** Finding and reading the configuration files. */

import { type BigIntStats, existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import {
  digest,
  type Environment,
  type Home,
  isRepositoryRoot,
  MAX_YAML_BYTES,
  parseYaml,
  readTextFile,
  SquadError,
  userHome,
  type Yaml,
} from '../base/index.ts';
import { configSchema } from './schema.ts';
import { layerSchema, listSettings, type Setting } from './setting.ts';

const PROJECT_FILES = ['squad.yml', 'squad.yaml', 'agent-squad.yml'];
const MAX_CACHED_FILES = 100;
/** File times are coarse: a file changed this recently could change again and keep the same ones. */
const SETTLED_MS = 2000;

export interface ConfigFile {
  path: string;
  /** Of the very text that `settings` came from. */
  digest: string;
  settings: Setting[];
  refusal: Yaml<unknown>['refusal'];
}

const fileSchema = layerSchema(configSchema);
const cache = new Map<string, { stamp: string; file: ConfigFile }>();

export function findHomeFile(home: Home, env: Environment): string | undefined {
  const inherited = join(userHome(env), '.agent-squad', 'config.yml');
  return [home.path('config.yml'), home.path('config.yaml'), inherited].find(existsSync);
}

/**
 * The nearest project file at or above `cwd`, within its repository. Links are resolved in its directory but not in
 * its name, so that a link to a trusted file does not borrow that file's trust.
 */
export function findProjectFile(cwd: string): string | undefined {
  if (!existsSync(cwd)) return undefined;
  for (let directory = realpathSync.native(resolve(cwd)); ; directory = dirname(directory)) {
    const found = PROJECT_FILES.map((name) => join(directory, name)).find(existsSync);
    if (found || isRepositoryRoot(directory) || directory === dirname(directory)) return found;
  }
}

export function readConfigFile(path: string): ConfigFile {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  // Opening a pipe would wait for ever.
  if (!stats?.isFile()) {
    throw new SquadError('config_invalid', `${path} is not a regular file.`, 'Replace it with one, or remove it.');
  }
  const stamp = stampOf(stats);
  const cached = cache.get(path);
  if (cached?.stamp === stamp) return cached.file;
  const file = parseConfigFile(path);
  if (cache.size >= MAX_CACHED_FILES) cache.clear();
  if (Date.now() - Number(stats.ctimeMs) > SETTLED_MS) cache.set(path, { stamp, file });
  return file;
}

function stampOf({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return [ino, size, mtimeNs, ctimeNs].join();
}

function parseConfigFile(path: string): ConfigFile {
  try {
    const text = readTextFile(path, MAX_YAML_BYTES);
    const { value, refusal } = parseYaml(text, fileSchema, { name: path, code: 'config_invalid' });
    const settings = listSettings(configSchema, value).filter((given) => given.value !== undefined);
    return { path, digest: digest(text), settings, refusal };
  } catch (error) {
    throw error instanceof SquadError ? new SquadError('config_invalid', error.message, error.hint) : error;
  }
}
