/** A reusable role, as one Markdown file defines it. */

import { basename } from 'node:path';
import { asFlag, fold, shown, suggestion } from '../../base/index.ts';
import { KEYS, type Parts, splitFrontMatter } from './front-matter.ts';
import { type Limit, readLimits } from './limits.ts';
import type { Tools } from './tools.ts';

export interface Agent {
  name: string;
  description: string;
  cli?: string;
  model?: string;
  effort?: string;
  profile?: string;
  tools: Tools;
  limits: Limit[];
  /** It must not work in the user's checkout. */
  worktree?: boolean;
  /** How many generations of subagents it may start. */
  max_depth: number;
  /** Squad hands it the repository's changes, since it may be unable to run git. */
  diff: boolean;
  prompt: string;
  source: 'bundled' | 'user' | 'project';
  path: string | null;
  /** What it asks for and does not get. */
  notices: string[];
}

/** Notepad adds `.txt` to the name that was typed. */
export const MARKDOWN = /\.(md|markdown|md\.txt)$/i;

const MAX_DEPTH = 10;
const DEPTH_KEYS = ['maxdepth', 'depth', 'subagentdepth'];
/** To pass over a misspelling of one of these would let the agent do more than its author meant. */
const RESTRICTING_KEYS = [
  'tools',
  'allowedTools',
  'disallowedTools',
  'profile',
  'permissionMode',
  'permission',
  'readonly',
  'isolation',
];
const OTHER_KEYS = ['name', 'description', 'model', 'effort', 'maxDepth'];
/** Other programs' keys, which only look like misspellings. */
const FOREIGN_KEYS = ['mode', 'models'];

/** Throws an `Error` whose message is the reason that the text is no agent. */
export function parseAgent(text: string, path: string): Omit<Agent, 'source' | 'path'> {
  const parts = splitFrontMatter(text);
  if (!parts) throw new Error(text.trim() ? 'it has no front matter between --- lines' : 'it is empty');
  const { fields, places, body } = parts;
  const onLine = (key: string) =>
    places.has(key) ? `line ${places.get(key)?.line}: ${places.get(key)?.written}` : key;
  const word = (...keys: string[]) => {
    const key = keys.find((name) => fields.get(name));
    const value = key && fields.get(key);
    if (value !== undefined && typeof value !== 'string')
      throw new Error(`${onLine(key ?? '')} takes one value, not ${shown(value)}`);
    return value?.trim() || undefined;
  };
  const name = word('name') ?? basename(path).replace(MARKDOWN, '');
  if (!/^[^\s\p{C}-][^\p{C}]{0,63}$/u.test(name))
    throw new Error(`its name ${shown(name)} is not one line of up to 64 characters`);
  const description = [fields.get('description') ?? ''].flat().join(', ');
  if (!description.trim() && !body) throw new Error('it has neither a description nor a prompt');
  const { tools, limits } = readLimits(fields, (key) => places.get(key)?.written ?? key);
  const notices = misspellings(parts).map((cause) => `${path}, ${cause}`);
  if (word('maxturns'))
    notices.push(`${path}, ${onLine('maxturns')} is not counted. A timeout or a budget ends a turn.`);
  const passOver = (key: string, kind: string) =>
    notices.push(`${path}, ${onLine(key)} takes ${kind}, not ${shown(word(key))}, so it was ignored.`);
  const depthKey = DEPTH_KEYS.find((key) => word(key));
  const depth = depthKey ? Math.floor(Number(word(depthKey)?.normalize('NFKC'))) : 0;
  if (depthKey && Number.isNaN(depth)) passOver(depthKey, 'a number');
  const diff = asFlag(word('diff'));
  if (typeof diff === 'string') passOver('diff', 'true or false');
  const inherited = (value?: string) => (value?.toLowerCase() === 'inherit' ? undefined : value);
  return {
    name,
    description: description.trim(),
    cli: word('cli')?.toLowerCase(),
    model: inherited(word('model')),
    effort: inherited(word('effort', 'reasoningeffort')?.toLowerCase()),
    profile: word('profile', 'permissionprofile')?.toLowerCase(),
    tools,
    limits,
    worktree: word('isolation')?.toLowerCase() === 'worktree' || undefined,
    max_depth: Math.min(MAX_DEPTH, Math.max(0, depth || 0)),
    diff: typeof diff === 'boolean' ? diff : name.toLowerCase() === 'reviewer',
    prompt: body,
    notices,
  };
}

function misspellings({ places }: Parts): string[] {
  const absent = [...RESTRICTING_KEYS, ...OTHER_KEYS].filter((key) => !places.has(fold(key)));
  const causes = [...places].flatMap(([key, { written, line }]) => {
    const meant = !KEYS.has(key) && !FOREIGN_KEYS.includes(key) && suggestion(key, absent);
    if (!meant) return [];
    const cause = `line ${line}: unknown key ${shown(written)}, which may be meant as ${shown(meant)}`;
    if (RESTRICTING_KEYS.includes(meant)) throw new Error(cause);
    return `${cause}.`;
  });
  return causes.slice(0, OTHER_KEYS.length);
}
