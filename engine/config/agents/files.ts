/** Where agent files are, and what they hold. */

import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  digest,
  type Environment,
  type Home,
  isRepositoryRoot,
  messageOf,
  readTextFile,
  userHome,
} from '../../base/index.ts';
import { type Agent, MARKDOWN, parseAgent } from './agent.ts';

const MAX_AGENT_BYTES = 512 * 1024;
const MAX_ENTRIES = 20_000;
const PROJECT_FOLDERS = ['.agents', '.claude/agents', '.pi/agents', '.squad/agents'];
const NOTES = /^(readme|license|changelog|contributing|agents|claude)\.md$/i;

export interface AgentFile {
  path: string;
  /** Of the text that `agent` came from. */
  digest?: string;
  agent?: Agent;
  problem?: string;
  /** The names that a file with a problem may be meant to have. */
  claims?: string[];
}

/** In each list, the later wins. */
export function userAgentFiles(home: Home, env: Environment): AgentFile[] {
  const pi = env.PI_CODING_AGENT_DIR || join(userHome(env), '.pi/agent');
  return [claudeFolder(env), pi, home.root].flatMap((folder) => readAgentFolder(join(folder, 'agents'), 'user'));
}

/** Where Claude Code keeps the user's own settings. */
export function claudeFolder(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR || join(userHome(env), '.claude');
}

export function projectAgentFiles(cwd: string, env: Environment): AgentFile[] {
  return projectFolders(cwd, env, PROJECT_FOLDERS).flatMap((folder) => readAgentFolder(folder, 'project'));
}

/** The folders of these names in each directory from the repository's root down to `cwd`. */
export function projectFolders(cwd: string, env: Environment, names: string[]): string[] {
  const home = existsSync(userHome(env)) && realpathSync(userHome(env));
  const folders: string[] = [];
  for (let directory = cwd; directory !== home; directory = dirname(directory)) {
    folders.unshift(...names.map((name) => join(directory, name)));
    if (isRepositoryRoot(directory) || directory === dirname(directory)) break;
  }
  return folders;
}

export function readAgentFolder(root: string, source: Agent['source']): AgentFile[] {
  const files: AgentFile[] = [];
  const visited = new Set<string>();
  let entries = 0;
  const visit = (path: string) => {
    if (MARKDOWN.test(path) && !isFolder(path)) return void files.push(...readAgentFile(path, source));
    // A link may lead back to a folder above it.
    if (!isFolder(path) || visited.has(realpathSync(path)) || basename(path) === '.git') return;
    visited.add(realpathSync(path));
    try {
      const names = readdirSync(path).sort();
      if (path === root || !(names.includes('SKILL.md') || basename(path) === 'node_modules')) {
        for (const name of names) if (++entries <= MAX_ENTRIES) visit(join(path, name));
        // `.agents` is the usual place for skills too, so only elsewhere is one worth a word.
      } else if (basename(root) !== '.agents') files.push({ path, problem: 'it holds a skill or packages' });
    } catch (error) {
      files.push({ path, problem: problemOf(error, path) });
    }
  };
  visit(root);
  if (entries > MAX_ENTRIES) files.push({ path: root, problem: `only its first ${MAX_ENTRIES} entries were read` });
  return withoutNamesakes(files);
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** Nothing for a README or the like. */
function readAgentFile(path: string, source: Agent['source']): AgentFile[] {
  let text = '';
  try {
    // A link to a pipe or a device would never end.
    if (existsSync(path) && !statSync(path).isFile()) throw new Error('it is not a plain file');
    text = readTextFile(path, MAX_AGENT_BYTES);
    return [{ path, digest: digest(text), agent: { ...parseAgent(text, path), source, path } }];
  } catch (error) {
    if (NOTES.test(basename(path)) && !/^\s*---/.test(text)) return [];
    const written = [...text.matchAll(/^name[:：]\s*["']?([^"'\r\n]+)/gim)].map(([, name = '']) => name.trim());
    return [{ path, problem: problemOf(error, path), claims: [basename(path).replace(MARKDOWN, ''), ...written] }];
  }
}

function problemOf(error: unknown, path: string): string {
  return messageOf(error).replace(`${path} `, 'it ').replace(/\.$/, '');
}

/** Within one folder, the last of a name wins, and the others are named. */
function withoutNamesakes(files: AgentFile[]): AgentFile[] {
  const last = new Map(files.map(({ agent, path }) => [agent?.name.toLowerCase(), path]));
  return files.map((file) => {
    const winner = file.agent && last.get(file.agent.name.toLowerCase());
    return winner && winner !== file.path ? { path: file.path, problem: `${winner} has the same name` } : file;
  });
}
