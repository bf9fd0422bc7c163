/** Another program's settings. Edits gather in memory, and each is read back to see that it did only what was meant. */

import { readFileSync, statSync } from 'node:fs';
import { digest, isMap, messageOf, pathName, SquadError } from '../../../engine/base/index.ts';
import { linkTarget } from '../targets/files.ts';
import type { Found } from '../targets/found.ts';
import type { InstallStep } from '../targets/target.ts';
import { type Path, type Syntax, SyntaxFault } from './syntax.ts';

const BOM = '\ufeff';
const UNTOUCHED = 'Squad left the file as it is.';

type Holder = Record<string | number, unknown>;

export class SettingsFile {
  readonly exists: boolean;
  private readonly mark: string;
  private readonly changes: string[] = [];
  private text: string;
  private value: Holder;
  /** Nobody but Squad has changed it since `found`. */
  private readonly isUntouched: boolean;

  constructor(
    readonly path: string,
    private readonly syntax: Syntax,
    /** Given for taking Squad's keys out again. */
    private readonly found?: Found,
  ) {
    const whole = readExactly(path);
    this.exists = whole !== undefined;
    this.isUntouched = found?.written === digest(whole ?? '');
    this.mark = whole?.startsWith(BOM) ? BOM : '';
    this.text = whole?.slice(this.mark.length) ?? '';
    try {
      this.value = syntax.parse(this.text) as Holder;
    } catch (error) {
      if (!(error instanceof SyntaxFault)) throw error;
      throw refusal(`${path}:${error.line}:${error.column}: ${error.message}.`);
    }
    if (!isMap(this.value)) throw refusal(`${path}:1:1: the settings are not an object.`);
  }

  get(path: Path): unknown {
    return valueAt(this.value, path);
  }

  /** An object is merged key by key, so that the user's own keys and comments in it stay. Undefined removes. */
  set(path: Path, value: unknown): void {
    const present = this.get(path);
    if (canonical(present) === canonical(value)) return;
    if (value === undefined) this.remove(path);
    else if (isMap(value) && present !== undefined) {
      for (const [key, below] of Object.entries(value)) this.set([...path, key], below);
    } else {
      const defined = JSON.parse(JSON.stringify(value));
      this.madeHolder(path)[path.at(-1) as string] = defined;
      this.commit(path, () => this.syntax.set(this.text, path, defined));
      this.changes.push(...describe(path, defined));
    }
  }

  /** Adds an item to a list that lacks it. */
  include(path: Path, item: unknown): void {
    const list = this.get(path);
    if (indexIn(list, item) < 0) this.set([...path, Array.isArray(list) ? list.length : 0], item);
  }

  /** Takes out an item that Squad has added. One that the user had there before stays. */
  exclude(path: Path, item: unknown): void {
    const index = indexIn(this.get(path), item);
    if (index >= 0 && indexIn(this.foundAt(path), item) < 0) this.takeOut([...path, index]);
  }

  /** Gives a key that Squad has set the value that it had before. */
  unset(path: Path): void {
    const before = this.foundAt(path);
    if (before === undefined) this.takeOut(path);
    else this.set(path, before);
  }

  /** Removes a key, along with the tables and lists that were made only to hold it. */
  takeOut(path: Path): void {
    const outer = path.slice(0, -1);
    const isAlone = outer.length > 0 && Object.keys(this.get(outer) ?? {}).length === 1;
    if (this.get(path) !== undefined && isAlone && this.foundAt(outer) === undefined) this.takeOut(outer);
    else this.remove(path);
  }

  remove(path: Path): void {
    if (this.get(path) === undefined) return;
    const holder = this.madeHolder(path);
    if (Array.isArray(holder)) holder.splice(path.at(-1) as number, 1);
    else delete holder[path.at(-1) as string];
    this.commit(path, () => this.syntax.remove(this.text, path));
    this.changes.push(`- ${pathName(path)}`);
  }

  steps(): InstallStep[] {
    const { path, changes, found } = this;
    if (changes.length === 0) return [];
    const isAsFound =
      found && this.isUntouched && canonical(pruned(this.value)) === canonical(pruned(this.foundAt([])));
    if (!isAsFound) return [{ action: 'edit', path, content: this.mark + this.text, changes }];
    return [
      found.text === null
        ? { action: 'remove', path: linkTarget(path) }
        : { action: 'edit', path, content: found.text, changes },
    ];
  }

  private foundAt(path: Path): unknown {
    const text = this.found?.text;
    return text ? valueAt(this.syntax.parse(text.replace(BOM, '')), path) : undefined;
  }

  private madeHolder(path: Path): Holder {
    return path.slice(0, -1).reduce((holder, key, depth) => {
      const isList = typeof path[depth + 1] === 'number';
      if (holder[key] === undefined) holder[key] = isList ? [] : {};
      if ((isList ? Array.isArray : isMap)(holder[key])) return holder[key] as Holder;
      throw refusal(
        `${this.path}: ${pathName(path.slice(0, depth + 1))} is not ${isList ? 'a list' : 'a map of keys'}.`,
      );
    }, this.value);
  }

  private commit(path: Path, edit: () => string): void {
    try {
      const text = edit();
      const value = this.syntax.parse(text) as Holder;
      if (canonical(pruned(value)) !== canonical(pruned(this.value))) throw new Error('it would read back wrongly');
      this.text = text;
      this.value = value;
    } catch (error) {
      const message = `${this.path}: Squad cannot change ${pathName(path)} in place: ${messageOf(error)}.`;
      throw new SquadError('config_invalid', message, `${UNTOUCHED} Remove that key, and try again.`);
    }
  }
}

function valueAt(value: unknown, path: Path): unknown {
  return path.reduce<unknown>((holder, key) => (holder as Holder | undefined)?.[key], value);
}

function indexIn(list: unknown, item: unknown): number {
  return Array.isArray(list) ? list.findIndex((present) => canonical(present) === canonical(item)) : -1;
}

function refusal(message: string): SquadError {
  return new SquadError('config_invalid', message, `${UNTOUCHED} Correct it, and try again.`);
}

/** Only UTF-8 comes back byte for byte when it is written again. */
function readExactly(path: string): string | undefined {
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    if (found && !found.isFile()) throw new Error('it is not a regular file');
    return found && new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    throw refusal(`${path} cannot be read: ${messageOf(error)}.`);
  }
}

function canonical(value: unknown): string | undefined {
  return JSON.stringify(value, (_key, part) => {
    if (typeof part === 'bigint') return String(part);
    return isMap(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part;
  });
}

/** Without empty tables and lists, which TOML drops along with their last header. */
function pruned(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  const kept = Object.entries(value)
    .map(([key, below]) => [key, pruned(below)])
    .filter(([, below]) => below !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function describe(path: Path, value: unknown): string[] {
  if (!isMap(value)) return [`+ ${pathName(path)} = ${JSON.stringify(value)}`];
  return Object.entries(value).flatMap(([key, below]) => describe([...path, key], below));
}
