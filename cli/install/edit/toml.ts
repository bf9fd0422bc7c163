import { parse, TomlError } from 'smol-toml';
import { isMap } from '../../../engine/base/index.ts';
import { addItem, removeItem } from './brackets.ts';
import { lineEnding, nested, type Path, type Syntax, SyntaxFault, splice } from './syntax.ts';
import { type Member, type Statement, statementsOf } from './toml-layout.ts';

export const toml: Syntax = {
  parse(text) {
    try {
      return parse(text, { integersAsBigInt: 'asNeeded' });
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new SyntaxFault(error.message.replace(/^Invalid TOML document: |\n.*/gs, ''), error.line, error.column);
    }
  },
  set,
  remove,
};

const isWithin = (path: Path, holder: Path) => holder.every((key, depth) => path[depth] === key);

function set(text: string, path: Path, value: unknown): string {
  const statements = statementsOf(text);
  const holder = holderOf(membersOf(statements), path);
  if (holder) {
    const rest = path.slice(holder.path.length);
    if (rest.length === 0 || !holder.inside) return splice(text, holder.value.start, holder.value.end, inline(value));
    const item = typeof rest[0] === 'number' ? inline(nested(rest.slice(1), value)) : pair(rest, value);
    return addItem(text, holder.inside, () => item);
  }
  if (isMap(value)) {
    const opened = typeof path.at(-1) === 'number' ? addHeader(text, `[[${dotted(path.slice(0, -1))}]]`) : text;
    return Object.entries(value).reduce((done, [key, below]) => set(done, [...path, key], below), opened);
  }
  const parent = path.slice(0, -1);
  const sibling = statements.findLast((other) => isWithin(other.path, parent) && other.table.length <= parent.length);
  if (sibling) {
    return splice(text, sibling.end, sibling.end, lineEnding(text) + pair(path.slice(sibling.table.length), value));
  }
  if (parent.length === 0) return pair(path, value) + lineEnding(text) + text;
  return set(addHeader(text, `[${dotted(parent)}]`), path, value);
}

/** One piece at a time, from the end, so that an index keeps its meaning. */
function remove(text: string, path: Path): string {
  const statements = statementsOf(text);
  const own = statements.filter((statement) => isWithin(statement.path, path));
  if (own.length > 0) return own.reduceRight(removeLine, text);
  const list = holderOf(membersOf(statements), path.slice(0, -1))?.inside;
  const index = list?.items.findLastIndex((item: Member) => isWithin(item.path, path)) ?? -1;
  if (!list || index < 0) return text;
  const shorter = removeItem(text, list, index);
  return typeof path.at(-1) === 'number' ? shorter : remove(shorter, path);
}

function membersOf(statements: Statement[]): Member[] {
  return statements.flatMap(({ member }) => member ?? []);
}

/** The innermost value, written in one piece, that is at the path or holds it. */
function holderOf(members: Member[], path: Path): Member | undefined {
  const found = members.find((member) => isWithin(path, member.path));
  return (found?.inside && holderOf(found.inside.items, path)) ?? found;
}

function addHeader(text: string, header: string): string {
  const eol = lineEnding(text);
  if (!text) return header + eol;
  return text.endsWith('\n') ? text + eol + header + eol : text + eol + eol + header;
}

/** A header goes with the blank line that `addHeader` puts before it. */
function removeLine(text: string, { start, end, member }: Statement): string {
  const before = text.slice(0, start).replace(/[ \t]+$/, '');
  if (!before) return text.slice(end).replace(/^\r?\n/, '');
  return before.replace(member ? /\r?\n$/ : /(\r?\n){1,2}$/, '') + text.slice(end);
}

function pair(path: Path, value: unknown): string {
  const depth = path.findIndex((key) => typeof key === 'number');
  if (depth < 0) return `${dotted(path)} = ${inline(value)}`;
  return pair(path.slice(0, depth), nested(path.slice(depth), value));
}

function dotted(path: Path): string {
  return path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : inline(key))).join('.');
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (!isMap(value)) return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  const pairs = Object.entries(value).map(([key, below]) => pair([key], below));
  return `{ ${pairs.join(', ')} }`;
}
