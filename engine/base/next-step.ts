/**
 * The engine's hints name no command and no tool, because it does not know who reads them. It marks the next step in
 * the text, as in `Run ‹squad jobs.retry job_id=job_1›.`, and each front puts its own words in the place of the mark.
 */

import { unescape as decode } from 'node:querystring';

/** The arguments of a step. `true` is a flag. */
export type StepArguments = Record<string, string | true>;

/** How one front says the next step to its reader. */
export interface Wording {
  /** `name` is an operation's, or one of the three that only a terminal has: `up`, `trust` and `attach`. */
  step(name: string, args: StepArguments): string;
  argument(name: string): string;
}

/** It begins with Squad's name, since people and models quote with these brackets too. */
const MARK = /‹squad (:?[a-zA-Z_.]+)((?: \w+(?:=[^\s›]*)?)*)›/g;
/** The fields of a result that hold Squad's own sentences. What a model or a user wrote is in others, and stays as it is. */
const OWN_TEXTS = new Set(['message', 'hint', 'reason', 'notices', 'next_action', 'blocker', 'summary', 'note']);

/** The mark of a step that the reader could take. Arguments that are undefined or false are left out. */
export function stepTo(name: string, args: Record<string, string | boolean | undefined> = {}): string {
  const given = Object.entries(args).flatMap(([key, value]) =>
    value ? (value === true ? key : `${key}=${encodeURIComponent(value)}`) : [],
  );
  return `‹squad ${[name, ...given].join(' ')}›`;
}

/** The mark of an argument's name, which a command has as a flag. */
export function argumentNamed(name: string): string {
  return `‹squad :${name}›`;
}

/** A text with each mark put into words. */
export function textInWords(text: string, wording: Wording): string {
  return text.replace(MARK, (_mark, name: string, rest: string) => {
    if (name.startsWith(':')) return wording.argument(name.slice(1));
    const pairs = rest
      .split(' ')
      .filter(Boolean)
      .map((pair) => pair.split('='));
    // This decoder leaves a malformed value as it is, and anyone can type a mark into a note.
    return wording.step(
      name,
      Object.fromEntries(pairs.map(([key, value]) => [key, value === undefined || decode(value)])),
    );
  });
}

/** A copy of a result, or of a problem, with the marks in Squad's own sentences put into words. */
export function inWords<T>(value: T, wording: Wording, isOwnText = false): T {
  if (typeof value === 'string') return (isOwnText ? textInWords(value, wording) : value) as T;
  if (Array.isArray(value)) return value.map((item) => inWords(item, wording, isOwnText)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const isNotice = 'type' in value && value.type === 'notice';
  const fields = Object.entries(value).map(([key, field]) => [
    key,
    key === 'output' ? field : inWords(field, wording, isNotice || OWN_TEXTS.has(key)),
  ]);
  return Object.fromEntries(fields) as T;
}
