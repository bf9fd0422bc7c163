/** An agent's tools, from Claude Code's or pi's spelling into Squad's. */
import { TOOL_KINDS } from '../../../adapters/common/adapter.ts';
import { fold, matchesGlob } from '../../base/index.ts';

export type Tools = 'all' | 'builtins' | 'none' | string[];

const KINDS = new Map<string, string>([
  ...TOOL_KINDS.map((kind): [string, string] => [fold(kind), kind]),
  ['glob', 'find'],
  ['list', 'ls'],
  ['shell', 'bash'],
  ['multiedit', 'edit'],
  ['notebookedit', 'edit'],
  ['notebookread', 'read'],
  ['fetchcontent', 'web_fetch'],
]);

const KEYWORDS = new Map<string, Tools>([
  ['all', 'all'],
  ['*', 'all'],
  ['inherit', 'all'],
  ['builtins', 'builtins'],
  ['builtin', 'builtins'],
  ['none', 'none'],
]);

/** No names at all stand for every tool. */
export function toolsNamed(names: string[]): Tools {
  const keyword = names.length === 1 ? KEYWORDS.get(names[0]?.toLowerCase() ?? '') : undefined;
  return keyword ?? (names.length === 0 ? 'all' : [...new Set(names.map(kindOf))]);
}

export function toolsWithout(tools: Tools, names: string[]): Tools {
  if (names.length === 0 || tools === 'none') return tools;
  const withheld = names.map(kindOf);
  const isWithheld = (tool: string) => withheld.some((name) => matchesGlob(tool, name) || tool.startsWith(`${name}__`));
  const left = (Array.isArray(tools) ? tools : [...TOOL_KINDS]).filter((tool) => !isWithheld(tool));
  return left.length > 0 ? left : 'none';
}

export function namesIn(value: unknown, key: string): string[] {
  const items = [value ?? []].flat();
  if (items.some((item) => typeof item !== 'string'))
    throw new Error(`${key} must be a list of names, or names with commas`);
  const names = items.join(',').match(/[^\s,[\]"'()]+(?:\([^()]*\))?/g) ?? [];
  return names.filter((name) => name !== '-');
}

export function kindOf(name: string): string {
  const bare = name.replace(/\(.*/s, '');
  return KINDS.get(fold(bare)) ?? bare;
}

export function canWrite(tools: string[]): boolean {
  return tools.includes('edit') || tools.includes('write');
}

/** Those of `wanted` that `most` has too. */
export function toolsWithin(wanted: Tools, most: Tools): Tools {
  if (most === 'all' || wanted === 'none') return wanted;
  if (wanted === 'all' || wanted === most || most === 'none') return most;
  const listed = (tools: 'builtins' | string[]): string[] => (tools === 'builtins' ? [...TOOL_KINDS] : tools);
  const shared = listed(wanted).filter((tool) => listed(most).includes(tool));
  return shared.length > 0 ? shared : 'none';
}
