/** Ways to describe the files by which a repository can make a preset run or allow something. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ProjectFile } from '../common/adapter.ts';
import { entriesOf, readSettings, valueAt } from '../common/settings.ts';

/** Variables that send a CLI's key to another address, change its settings, or load code into it or its shell. */
const STEERING_VARIABLE =
  /^\s*(?:export\s+)?((?:GEMINI|QWEN)_(?!API_KEY|MODEL)\w+|(?:OPENAI|ANTHROPIC|GOOGLE|DASHSCOPE|CODE_ASSIST)_\w*(?:URL|ENDPOINT)|(?:HTTPS?|ALL)_PROXY|NODE_(?:OPTIONS|PATH|TLS\w+|EXTRA\w+)|(?:LD|DYLD|GIT_CONFIG)_\w+|BASH_ENV|SANDBOX_\w+)\s*[=:]/gim;
const MAX_ENV_BYTES = 1024 * 1024;

/** A JSON file in which every key needs trust, but for the harmless ones. A `permissions` that only refuses is harmless. */
export function settingsFile(path: string, harmless: string[] = []): ProjectFile {
  const isEmpty = (value: unknown) => typeof value === 'object' && entriesOf(value).length === 0;
  const onlyRefuses = (value: unknown) =>
    entriesOf(value).every(([kind, rules]) => ['deny', 'ask'].includes(kind) || isEmpty(rules));
  const granting = entriesOf(readSettings(path))
    .filter(([key]) => !['$schema', '$version', 'version', ...harmless].includes(key))
    .filter(([key, value]) => !(key === 'permissions' ? onlyRefuses(value) : isEmpty(value)));
  // Qwen Code rewrites such a file as it starts, with a version added, and that must not undo the user's trust.
  return { path, grants: granting.map(([key]) => key), trustedPart: JSON.stringify(granting) };
}

/** Another CLI's settings, of which this one takes only the hooks. */
export function hooksIn(path: string): ProjectFile {
  return { path, grants: entriesOf(valueAt(readSettings(path), 'hooks')).length > 0 ? ['hooks'] : [] };
}

/** Every file below a folder needs trust. `what` says what they are. */
export function filesBelow(folder: string, what: string): ProjectFile[] {
  if (!statOf(folder)?.isDirectory()) return [];
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => ({
    path: join(folder, name),
    grants: [what],
  }));
}

/** A `.env` file that the CLI loads into itself. An application's own variables in it need no trust. */
export function envFile(path: string): ProjectFile {
  const stats = statOf(path);
  if (!stats?.isFile()) return { path, grants: [] };
  if (stats.size > MAX_ENV_BYTES) return { path, grants: ['its variables'] };
  return { path, grants: [...readFileSync(path, 'utf8').matchAll(STEERING_VARIABLE)].map(([, name = '']) => name) };
}

/** Gives undefined for whatever the CLI could not open either, such as a path that leads through a file. */
function statOf(path: string) {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
