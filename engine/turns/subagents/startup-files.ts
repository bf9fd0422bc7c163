/** The instructions and settings that CLIs read once, when they start. A spare that has read older ones is of no use. */

import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { repositoryOf } from '../../base/index.ts';

const OPENCODE = ['opencode.json', 'opencode.jsonc', 'AGENTS.md'];

const IN_PROJECT = [
  ...OPENCODE,
  'CLAUDE.md',
  'CLAUDE.local.md',
  'GEMINI.md',
  '.git/HEAD',
  '.mcp.json',
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/config.toml',
  '.gemini/settings.json',
  '.opencode/opencode.json',
  '.opencode/opencode.jsonc',
  '.pi/settings.json',
];

/** The user's own files for each CLI. Each directory is named by its variable, or else lies in the user's home. */
const OF_USER = [
  { variable: 'CODEX_HOME', usual: '.codex', files: ['config.toml', 'AGENTS.md', 'auth.json'] },
  { variable: 'CLAUDE_CONFIG_DIR', usual: '.claude', files: ['settings.json', 'CLAUDE.md'] },
  { variable: 'XDG_CONFIG_HOME', usual: '.config', files: OPENCODE.map((file) => `opencode/${file}`) },
  { variable: 'OPENCODE_CONFIG_DIR', usual: '.opencode', files: OPENCODE },
  { variable: 'KIMI_CODE_HOME', usual: '.kimi-code', files: ['config.toml'] },
  { variable: 'PI_CODING_AGENT_DIR', usual: '.pi/agent', files: ['settings.json', 'AGENTS.md'] },
  { variable: 'GEMINI_CLI_HOME', usual: '.', files: ['.gemini/settings.json', '.gemini/GEMINI.md'] },
];

/** Returns stamps that change when a startup file does, or when the directory itself is replaced. */
export function stampsOfStartupFiles(cwd: string, env: Record<string, string>): (number | undefined)[] {
  const root = repositoryOf(cwd);
  const directories = [cwd];
  for (let at = cwd; at !== root; at = dirname(at)) directories.push(dirname(at));
  return [
    cwd,
    ...directories.flatMap((directory) => IN_PROJECT.map((file) => join(directory, file))),
    ...OF_USER.flatMap(({ variable, usual, files }) =>
      files.map((file) => resolve(cwd, env[variable] || join(env.HOME ?? '/', usual), file)),
    ),
  ].map(stampOf);
}

/** Returns a file's time of change, or a directory's identity: a CLI cannot work in one that was removed and remade. */
function stampOf(path: string): number | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isDirectory() ? stats.ino + stats.birthtimeMs : stats?.mtimeMs;
  } catch {
    return undefined;
  }
}
