/**
 * Finds the secrets in a text by their form, so that their values need not be known. Code and prose use the same words
 * as settings do, and are told from them by the value. Every pattern takes a time in proportion to the text's length.
 */
import { isSwitch, secrecyOf } from './names.ts';

const HIDDEN = '[hidden]';

/** A name and its `=` or `:`. In JSON that is itself inside a string, a backslash comes before each quote. */
const ASSIGNMENT = /(?<![\w.-])([\w.-]{1,100})(?:\\?["'])?\]?([ \t]{0,40}(?::=|=>?|:)[ \t]{0,40})/g;
/** Kubernetes and the clouds list a variable as a name followed by a value. */
const NAME_THEN_VALUE = /\bname"?: ?"?(\w{1,100})"?,?\s{1,80}"?value"?(: ?)/gi;
const QUOTED = /(\\"|"|')((?:\\.|[^\\\n])*?)\1/y;
/** In a .env file a value may hold any sign. It ends at a line break, also at one that is written as `\n`. */
const BARE_IN_DOTENV = /(?:(?!&&|\\[n"])[^\s"'`])+?(?=;?(?:[\s"'`]|&&|\\[n"]|$))/y;
const BARE = /[^\s"'`,;&)}\]\\]+/y;
const YAML_BLOCK = /([|>][-+]?\r?\n)( +)\S.*(?:\r?\n\2.*)*/y;
/** A longer value is not looked for, or a text of one long line would be read again for each name in it. */
const LONGEST_VALUE = 8192;

const URL_PASSWORD = /(?<=:\/\/[^\s/:@"']{0,200}:)[^\s/"'?]{1,500}(?=@)/g;
const AUTHORIZATION = /(?<=authorization\\?["']?: ?\\?["']?(?:bearer|basic|token) )[\w.~+/=-]{8,}/gi;
/** The keys of well-known services begin with a mark of their own. */
const MARKED_KEY = /(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|sk-ant-|sk-proj-|[sr]k_live_|xox[abps]-)[\w-]{20,}/g;

const KEY_BOUNDARY = /-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
/** A line of a key, without whatever a tool puts before it, such as a line number. */
const KEY_LINE = /[A-Za-z0-9+/]{40,}={0,2}|[A-Za-z0-9+/]+={0,2}(?=(?:\s|\\[nr])*$)/g;
const LONGEST_KEY = 16_000;

/** These stand for a value that is elsewhere: `$NAME`, `<your key>`, `{{ name }}`, a path, a version or `***`. */
const STAND_IN =
  /^(\$[({A-Za-z_][\w.]*([)}\s:]|$)|\$[({]|[<[{(]|%[\w(]+[%)]|~?\.{0,2}\/\w+[/.]|[\^~]?\d+\.\d+\.|[*x.…]+$|=)/;
/** What a type, a schema or an error message has in a value's place. */
const PLAIN_WORD =
  /^(str|string|bytes|text|number|int|bool|boolean|object|any|unknown|undefined|nil|required|optional|missing|invalid|incorrect|expired|hidden|redacted)\W*$/i;
const IDENTIFIER = /^[!&*@]?[A-Za-z_$][\w$]*((\??\.|->|::)[A-Za-z_$][\w$]*)*[!?.:]?$/;
const CALL_OR_INDEX = /^[!&*@]?[A-Za-z_$][\w$.?:]*[(<[]/;

export function hideSecretForms(text: string): string {
  const unnamed = hidePrivateKeys(text)
    .replace(URL_PASSWORD, (password) => (STAND_IN.test(password) ? password : HIDDEN))
    .replace(AUTHORIZATION, (token) => (/^[a-z_]+$|^[A-Z_]+$/.test(token) ? token : HIDDEN))
    .replace(MARKED_KEY, HIDDEN);
  return hideValuesAfter(NAME_THEN_VALUE, hideValuesAfter(ASSIGNMENT, unnamed));
}

/** A private key, or the key of a well-known service. */
export function holdsKey(text: string): boolean {
  return hidePrivateKeys(text).replace(MARKED_KEY, HIDDEN) !== text;
}

/** `head` and `tail` show only one end of a key, so each boundary is looked at for itself. */
function hidePrivateKeys(text: string): string {
  const boundaries = [...text.matchAll(KEY_BOUNDARY)];
  let [result, done] = ['', 0];
  for (const [place, { 0: boundary, 1: side, index }] of boundaries.entries()) {
    const next = boundaries[place + 1];
    const from = side === 'BEGIN' ? index + boundary.length : Math.max(done, index - LONGEST_KEY);
    const to = side === 'BEGIN' ? Math.min(next?.index ?? text.length, from + LONGEST_KEY) : index;
    const isClosed = side === 'END' || to === next?.index;
    result += text.slice(done, from) + hideKeyLines(text.slice(from, to), isClosed);
    done = to;
  }
  return result + text.slice(done);
}

/** Only a key's last line is short. With no long line there is no key, as in code that merely names the boundaries. */
function hideKeyLines(body: string, isClosed: boolean): string {
  if (!/[A-Za-z0-9+/]{40}/.test(body)) return body;
  const hidden = body.replace(KEY_LINE, (line) => (line.length >= 40 || isClosed ? HIDDEN : line));
  return hidden.replace(/\[hidden\](?:[\s\\]+\[hidden\])+/g, HIDDEN);
}

/** `pattern` finds a name and the sign that follows it. */
function hideValuesAfter(pattern: RegExp, text: string): string {
  let [result, done] = ['', 0];
  for (const { 0: whole, 1: name = '', 2: sign = '', index } of text.matchAll(pattern)) {
    if (index < done || !secrecyOf(name)) continue;
    const start = index + whole.length;
    const rest = text.slice(start, start + LONGEST_VALUE);
    const value = valueIn(rest, name, sign);
    if (!value || !isSecret(name, sign, value, rest.slice(value.offset + value.text.length))) continue;
    result += text.slice(done, start + value.offset) + HIDDEN;
    done = start + value.offset + value.text.length;
  }
  return result + text.slice(done);
}

interface Value {
  text: string;
  offset: number;
  form: 'quoted' | 'bare' | 'block';
}

const isDotenv = (name: string, sign: string) => sign === '=' && /^[-+n]?[A-Z][A-Z\d_]*$/.test(name);

function valueIn(rest: string, name: string, sign: string): Value | undefined {
  const atStart = (pattern: RegExp) => {
    pattern.lastIndex = 0;
    return pattern.exec(rest);
  };
  const [, quote, quoted] = atStart(QUOTED) ?? [];
  if (quote) return { text: quoted ?? '', offset: quote.length, form: 'quoted' };
  const [block, opening = '', indent = ''] = atStart(YAML_BLOCK) ?? [];
  const offset = opening.length + indent.length;
  if (block) return { text: block.slice(offset), offset, form: 'block' };
  const [bare] = atStart(isDotenv(name, sign) ? BARE_IN_DOTENV : BARE) ?? [];
  return bare ? { text: bare, offset: 0, form: 'bare' } : undefined;
}

function isSecret(name: string, sign: string, { text, form }: Value, after: string): boolean {
  if (isSwitch(text) || STAND_IN.test(text) || PLAIN_WORD.test(text) || text.startsWith('-----')) return false;
  // A place in a file, as in `secret.ts:12:5`.
  if (sign === ':' && /\.[a-z]+$/.test(name) && /^\d+(:|$)/.test(text)) return false;
  const isCertain = secrecyOf(name) === 'certain';
  if (form === 'bare' && CALL_OR_INDEX.test(text) && /^[^(<[]*[._][^(<[]*[(<[]|[(<[]$|\)$/.test(text)) return false;
  if (isDotenv(name, sign)) return (isCertain || text.length >= 8) && !/^(process|os|self|this)\./.test(text);
  if (form === 'block') return isCertain;
  // A label or a message, such as "Enter your password".
  if (/\s/.test(text)) return /passphrase$/i.test(name);
  if (looksRandom(text)) return true;
  // A constant such as `GITHUB_TOKEN`, in a setting's place, is written as a variable is.
  const isOfVariable = /^[A-Z\d]+(_[A-Z\d]+)+$/.test(name) && text.length >= 8 && /\d/.test(text);
  if (!isCertain && !isOfVariable) return false;
  const isAnotherName = !/\d/.test(text) && secrecyOf(text) !== undefined && IDENTIFIER.test(text);
  if (isAnotherName || text.length < 4) return false;
  if (form === 'quoted') return true;
  if (CALL_OR_INDEX.test(text)) return false;
  if (!IDENTIFIER.test(text)) return true;
  // A word is a value only in a flag, or where the line ends with it, as in YAML. Elsewhere it is code or prose.
  if (name.startsWith('--')) return true;
  const endsLine = /^[ \t]*(#.*)?(\r?\n|\\n|$)/.test(after);
  return endsLine && (sign.includes(':') ? /^[a-z]{6,}$|^[^.]*\d[^.]*$/ : /^[^.]*\d[^.]*$/).test(text);
}

/** Letters and digits that take turns, as they do in no word. */
function looksRandom(text: string): boolean {
  return text.length >= 16 && (text.match(/[A-Za-z]\d|\d[A-Za-z]/g)?.length ?? 0) >= 4 && !CALL_OR_INDEX.test(text);
}
