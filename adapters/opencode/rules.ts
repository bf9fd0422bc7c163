/** A profile and a tool list as opencode's permission rules, of which the last that matches wins. */
import type { Launch } from '../common/adapter.ts';

export interface Rule {
  permission: string;
  pattern: string;
  action: 'allow' | 'ask' | 'deny';
}

const PERMISSIONS_BY_KIND = new Map([
  ['find', ['glob']],
  ['ls', ['glob', 'list']],
  ['write', ['edit']],
  ['web_fetch', ['webfetch']],
  ['web_search', ['websearch']],
  ['TodoWrite', ['todowrite']],
  ['Skill', ['skill']],
]);

const READING = ['read', 'grep', 'glob', 'list', 'todowrite', 'skill'];
const BUILT_IN = [...READING, 'bash', 'edit', 'webfetch', 'websearch', 'lsp'];
/** Checks that opencode makes beside a tool's own. `invalid` tells the model of a call that cannot be run. */
const CHECKS = ['external_directory', 'doom_loop', 'invalid'];
/** These wait for an answer in opencode's own interface, and so would hang the turn. */
const INTERACTIVE = ['question', 'plan_enter', 'plan_exit'];

const everywhere = (permission: string, action: Rule['action']): Rule => ({ permission, pattern: '*', action });

/** Where a list of tools cannot be kept to the letter. */
export function toolNotices({ profile, tools }: Launch): string[] {
  if (!Array.isArray(tools) || profile === 'readonly') return [];
  const notices: string[] = [];
  if (tools.includes('edit') !== tools.includes('write'))
    notices.push('opencode has one permission for edit and write, so it has both tools.');
  if (tools.some((tool) => tool.toLowerCase() === 'task'))
    notices.push("opencode's task tool starts agents that a list of tools does not bind, so it is left out.");
  return notices;
}

/** Narrows the user's own rules, so that what they deny stays denied. */
export function rulesFor({ profile, tools, mcpServers = [] }: Launch, own: Rule[]): Rule[] {
  const ownFor = (permission: string) =>
    own.filter((rule) => matches(rule.permission, permission)).map((rule) => ({ ...rule, permission }));
  const change = (rules: Rule[], from: Rule['action'], action: Rule['action']) =>
    rules.map((rule) => (rule.action === from ? { ...rule, action } : rule));

  let offered = tools === 'builtins' ? BUILT_IN : tools?.flatMap((tool) => PERMISSIONS_BY_KIND.get(tool) ?? tool);
  if (profile === 'readonly') offered = READING.filter((tool) => offered?.includes(tool) ?? true);
  let rules = offered ? [everywhere('*', 'deny'), ...[...offered, ...CHECKS].flatMap(ownFor)] : own;
  if (profile === 'prompt') {
    const unasked = [...READING.filter((tool) => offered?.includes(tool) ?? true), ...CHECKS];
    rules = [...change(rules, 'allow', 'ask'), ...unasked.flatMap(ownFor)];
  }
  if (profile === 'readonly') rules = [...rules, ...change(ownFor('external_directory'), 'ask', 'allow')];
  // The agents that `task` starts have rules of their own, and their requests never reach an ACP client.
  const withheld = profile === 'auto' && !offered ? INTERACTIVE : [...INTERACTIVE, 'task'];
  return [
    ...rules,
    ...mcpServers.map(({ name }) => everywhere(`${name.replace(/[^\w-]/g, '_')}_*`, 'allow')),
    ...withheld.map((permission) => everywhere(permission, 'deny')),
  ];
}

function matches(wildcard: string, name: string): boolean {
  const source = wildcard
    .replace(/[^\w*?]/g, '\\$&')
    .replaceAll('?', '.')
    .replaceAll('*', '.*');
  return new RegExp(`^${source}$`).test(name);
}
