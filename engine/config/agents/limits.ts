/** The ways in which the agent files of various CLIs restrict an agent, in Squad's terms: a list of tools, and levels. */
import type { Level } from '../../../adapters/common/adapter.ts';
import { asFlag, fold, isMap, shown } from '../../base/index.ts';
import { kindOf, namesIn, type Tools, toolsNamed, toolsWithin, toolsWithout } from './tools.ts';

/** A rule that no CLI can be handed. Squad keeps it by running the agent no wider than `level`. */
export interface Limit {
  /** Absent for a rule about reading, which no level asks about. */
  level?: Level;
  rule: string;
}

const ALLOWING_KEYS = ['tools', 'allowedtools'];
const DENYING_KEYS = ['disallowedtools', 'deniedtools', 'disabledtools', 'blockedtools', 'excludetools'];
const PERMISSION_KEYS = ['permission', 'permissions'];
const MODE_KEYS = ['permissionmode', 'sandbox', 'sandboxmode', 'approvalpolicy'];
export const MAP_KEYS = [...ALLOWING_KEYS, ...PERMISSION_KEYS, 'hooks'];
export const LIMIT_KEYS = [...MAP_KEYS, ...DENYING_KEYS, ...MODE_KEYS, 'readonly'];

/** The modes of Claude Code, Codex and opencode, folded. */
const MODES: Record<'readonly' | 'prompt' | 'full', string[]> = {
  readonly: ['plan', 'dontask', 'readonly', 'deny'],
  prompt: ['default', 'manual', 'acceptedits', 'ask', 'prompt', 'untrusted', 'onrequest'],
  full: ['bypasspermissions', 'auto', 'inherit', 'allow', 'never', 'onfailure', 'workspacewrite', 'dangerfullaccess'],
};
const READING = ['read', 'grep', 'find', 'ls'];
const MATCHES_ALL = /\((\*+|\*\*\/\*|\*:\*)\)$/;

/** `written` spells a key as the file does. Throws an `Error` that names the cause for a limit that it cannot read. */
export function readLimits(fields: Map<string, unknown>, written: (key: string) => string) {
  const found = new Limits();
  const given = (keys: string[]) =>
    keys.flatMap((key) => (fields.get(key) ? [[written(key), fields.get(key)] as [string, unknown]] : []));
  for (const [key, value] of given(ALLOWING_KEYS)) isMap(value) ? found.switches(key, value) : found.allow(key, value);
  for (const [key, value] of given(DENYING_KEYS)) found.deny(namesIn(value, key));
  for (const [key, value] of given(PERMISSION_KEYS)) isMap(value) ? found.rules(key, value) : found.mode(key, value);
  for (const [key, value] of given(MODE_KEYS)) found.mode(key, value);
  for (const [key, value] of given(['readonly'])) {
    if (flagOf(key, value)) found.limits.push({ level: 'readonly', rule: `${key}: ${value}` });
  }
  if (/PreToolUse/.test(JSON.stringify(fields.get('hooks') ?? '')))
    found.limits.push({ level: 'prompt', rule: 'a PreToolUse hook' });
  return { tools: found.tools, limits: found.limits };
}

class Limits {
  tools: Tools = 'all';
  readonly limits: Limit[] = [];

  allow(key: string, value: unknown): void {
    const names = namesIn(value, key);
    const isEmptyList = Array.isArray(value) && value.length === 0;
    this.tools = toolsWithin(isEmptyList ? 'none' : toolsNamed(names), this.tools);
    const isWhole = (name: string) => !name.includes('(') || MATCHES_ALL.test(name);
    const whole = names.filter(isWhole).map(kindOf);
    for (const name of names) if (!whole.includes(kindOf(name))) this.askAbout(name, name);
  }

  /** A tool that is denied in part is withheld whole. */
  deny(names: string[]): void {
    this.tools = toolsWithout(this.tools, names);
  }

  /** As in `tools: { bash: false }`. */
  switches(key: string, switches: Record<string, unknown>): void {
    const names = Object.keys(switches);
    const off = names.filter((name) => !flagOf(`${key}.${name}`, switches[name]));
    if (!off.includes('*')) this.deny(off);
    else
      this.allow(
        key,
        names.filter((name) => !off.includes(name)),
      );
  }

  /** opencode gives a verdict for each tool, or for each pattern of one. Claude Code gives a list for each verdict. */
  rules(key: string, rules: Record<string, unknown>): void {
    for (const [name, value] of Object.entries(rules)) {
      const rule = `${key}.${name}`;
      const verdicts = isMap(value) ? Object.values(value) : [value];
      if (name === 'allow' || verdicts.every((verdict) => verdict === 'allow')) continue;
      if (name === 'deny') this.deny(namesIn(value, rule));
      else if (name === 'ask') for (const tool of namesIn(value, rule)) this.askAbout(tool, rule);
      else if (name === '*' || name === 'defaultMode') this.mode(rule, value);
      // opencode's permission to edit is also the one to write.
      else if (value === 'deny' && name !== 'external_directory') this.deny(name === 'edit' ? [name, 'write'] : [name]);
      else this.askAbout(name, rule);
    }
  }

  mode(key: string, value: unknown): void {
    const [level] = Object.entries(MODES).find(([, modes]) => modes.includes(fold(String(value)))) ?? [];
    if (level === 'readonly' || level === 'prompt') this.limits.push({ level, rule: `${key}: ${value}` });
    // `sandbox: true` asks for no more than the default gives.
    else if (asFlag(value) === true) this.limits.push({ level: 'workspace', rule: `${key}: ${value}` });
    else if (!level && asFlag(value) !== false)
      throw new Error(`Squad does not know what ${key}: ${shown(value)} allows`);
  }

  private askAbout(tool: string, rule: string): void {
    this.limits.push({ level: READING.includes(kindOf(tool)) ? undefined : 'prompt', rule });
  }
}

function flagOf(key: string, value: unknown): boolean {
  const flag = asFlag(value);
  if (typeof flag === 'boolean') return flag;
  throw new Error(`${key} takes true or false, not ${shown(value)}`);
}
