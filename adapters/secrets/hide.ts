/**
 * Hides the secrets in what a program printed and Squad is about to keep. That has to come before any cut, since half
 * a secret can no longer be recognised.
 */
import stripAnsi from 'strip-ansi';
import { preview } from '../text/text.ts';
import { hideSecretForms } from './forms.ts';
import { secrecyOf } from './names.ts';

type Variables = Record<string, string | undefined>;

const URL_PASSWORD = /^\w[\w+.-]*:\/\/[^\s/:@]*:([^\s/]+)@/;
/** Anything shorter is as likely to be an ordinary word or number. */
export const MIN_SECRET_CHARS = 8;
/** No secret that is known by its form is longer. */
const LONGEST_FORM = 20_000;

/** The secret of one of these variables becomes `[$NAME]`, and any other `[hidden]`. */
export function hideSecrets(text: string, env: Variables): string {
  if (text === '') return text;
  const hide = (some: string) => hideSecretForms(hideValues(some, env));
  if (!text.includes('\x1b')) return hide(text);
  // Colours can stand between a name and its value, or inside the value. They are kept where nothing is to be hidden.
  const plain = stripAnsi(text);
  const hidden = hide(plain);
  return hidden === plain ? hideValues(text, env) : hidden;
}

export function previewWithoutSecrets(text: string, env: Variables, chars?: number): string {
  return preview(hideSecrets(text, env), chars);
}

function hideValues(text: string, env: Variables): string {
  const secrets = Object.entries(env).flatMap(([name, value = '']) => {
    if (value.length < MIN_SECRET_CHARS) return [];
    // One that names a file of keys is no key itself, and git's numbered keys are the names of settings.
    const isKey = !/^\/[\w.-]+\//.test(value) && !name.startsWith('GIT_CONFIG_') && secrecyOf(name);
    const secret = isKey ? value : URL_PASSWORD.exec(value)?.[1];
    if (!secret || secret.length < MIN_SECRET_CHARS) return [];
    // A tool's arguments and results are often shown as JSON.
    return [...new Set([secret, JSON.stringify(secret).slice(1, -1)])].map((form) => ({ name, secret: form }));
  });
  // The longest first, since one may hold another.
  secrets.sort((a, b) => b.secret.length - a.secret.length);
  return secrets.reduce((rest, { name, secret }) => rest.replaceAll(secret, () => `[$${name}]`), text);
}

/** The end of a program's output, which comes in pieces and may be of any length. */
export class OutputTail {
  private kept = '';
  private isCut = false;
  /** How far a secret that was cut in two can reach into what is kept. */
  private readonly margin: number;

  constructor(
    private readonly chars: number,
    private readonly env: Variables,
  ) {
    this.margin = Math.max(LONGEST_FORM, ...Object.values(env).map((value = '') => value.length));
  }

  add(piece: string): void {
    this.kept += piece;
    const enough = 2 * this.margin + this.chars;
    // Cutting copies the text, so it is not done for every piece.
    if (this.kept.length <= 2 * enough) return;
    this.kept = this.kept.slice(-enough);
    this.isCut = true;
  }

  /** Without secrets or escape sequences. */
  get text(): string {
    const hiddenFrom = (start: number) => hideSecrets(stripAnsi(this.kept.slice(start)), this.env).slice(-this.chars);
    // Either start may lie inside a secret, but not both in the same one. Where the two agree, neither has a piece of one.
    return this.isCut ? commonEnd(hiddenFrom(0), hiddenFrom(this.margin)) : hiddenFrom(0);
  }
}

function commonEnd(one: string, other: string): string {
  let length = 0;
  while (length < one.length && one.at(-1 - length) === other.at(-1 - length)) length++;
  return one.slice(one.length - length);
}
