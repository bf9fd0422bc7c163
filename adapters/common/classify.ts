/**
 * Tells the kind of a failure from its text, for where a CLI gives no typed error. The HTTP status and the provider's
 * error code count first, and whole phrases second. A lone word does not, since a crash may quote any file or identifier.
 */
import { type Failure, type FailureKind, withWait } from './failure.ts';

/** The codes in providers' error bodies, which CLIs often pass on as text. */
const CODES = new Map<string, FailureKind>([
  ['insufficient_quota', 'billing'],
  ['billing_error', 'billing'],
  ['billing_not_active', 'billing'],
  ['billing_hard_limit_reached', 'billing'],
  ['exceeded_current_quota_error', 'billing'],
  ['usage_not_included', 'billing'],
  ['overloaded_error', 'overloaded'],
  ['engine_overloaded_error', 'overloaded'],
  ['server_is_overloaded', 'overloaded'],
  ['rate_limit_error', 'rate_limit'],
  ['rate_limit_exceeded', 'rate_limit'],
  ['rate_limit_reached_error', 'rate_limit'],
  ['usage_limit_reached', 'rate_limit'],
  ['RESOURCE_EXHAUSTED', 'rate_limit'],
  ['authentication_error', 'auth'],
  ['invalid_api_key', 'auth'],
  ['UNAUTHENTICATED', 'auth'],
  ['context_length_exceeded', 'input_too_large'],
  ['input_too_large', 'input_too_large'],
  ['model_not_found', 'invalid'],
]);
/** A code is the value of a field that holds codes, or a clause of its own. */
const CODE = /["'](?:type|code|status)["']: ?["'](\w+)["']|(?:^|: |\b[45]\d\d )(\w+)(?=:|$)/gm;

const anyOf = (...phrases: RegExp[]) =>
  new RegExp(`(?<![\\w-])(?:${phrases.map(({ source }) => source).join('|')})(?![\\w-])`, 'im');
/** Words that name a failure only where they make up a whole clause, as in "Error: Unauthorized". */
const alone = ({ source }: RegExp) => new RegExp(`(?<=^|: |": ?"|\\b[45]\\d\\d )(?:${source})(?=[.!:"]| *$)`);

const PHRASES = {
  billing: anyOf(
    /credit balance|payment required|exceeded your current quota|no payment method/,
    /insufficient (quota|credits?|balance|funds)/,
    /out of (usage )?credits|out of extra usage|requires (more|usage) credits|add funds/,
    /(hit|reached|exceeded) (your|the|its) [\w ]{0,30}spend(ing)? (limit|cap)/,
    /(spend(ing)?|billing( hard)?) (limit|cap) (has been |was )?(reached|exceeded)/,
    /billing (is not|must be) (active|enabled)|upgrade to plus/,
  ),
  overloaded: anyOf(
    /(servers?|service|model|engine|provider|api) (is|are) (currently |temporarily )?(overloaded|(at|over) capacity)/,
    alone(/overloaded/),
  ),
  rate_limit: anyOf(
    /(rate|usage)[ -]limits? (has been |was |is )?(reached|exceeded|hit)/,
    /(hit|reached|exceed(ed|s)?) [\w' -]{0,40}(rate|usage) limits?/,
    /(hit|reached) your [\w. -]{0,30}limit/,
    /(is|are|was|been|being) rate[ -]limited|too many requests|resource (has been )?exhausted/,
    alone(/rate[ -]limit(ed)?|usage limit/),
  ),
  auth: anyOf(
    /not (logged|signed) in|(log|sign) in again|please (log|sign) in/,
    /authentication (is )?(required|failed|error)|failed to authenticate|invalid authentication/,
    /(invalid|incorrect|missing|no) (x-)?api[ -]key|api key (is )?(not valid|invalid|missing)/,
    /(access|oauth|refresh) token (has |is |was )?(been )?(expired|revoked)|missing environment variable/,
    alone(/unauthori[sz]ed/),
  ),
  input_too_large: anyOf(
    /prompt is too long|context (length|window) [\w ]{0,12}exceeded|maximum context length/,
    /input (is )?too large/,
  ),
  offline: anyOf(
    /E(CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND|AI_AGAIN|NETUNREACH|NETDOWN|HOSTUNREACH)/,
    /(unable to|cannot) connect|connection (refused|error|reset|timed out)|request timed out/,
    /waiting for network|network is unreachable|fetch failed|error sending request/,
    /socket hang up|socket connection was closed/,
  ),
};
const UNKNOWN_FLAG = /unknown (option|flag|argument)|unexpected argument|unrecognized (option|argument)/i;
const UNKNOWN_MODEL = /\bmodel\b.{0,60}\b(not found|not exist|not supported)/i;
const NAMES_ITS_END = /\b(try again at|resets? (at|on|\d)|will be refreshed)/i;

/** What a crash prints that is no sentence of the CLI's, in the order in which it is taken out. */
const NOT_PROSE = [
  // A line of source as Node, Bun and Python quote it, and a frame of a stack trace.
  /^.*\n[ \t]*[~^]+[ \t]*$/gm,
  /^[ \t]*\d+ \|.*$/gm,
  /^[ \t]*File ".*", line \d+.*(\n {4}.*)?/gm,
  /^[ \t]+at .*$/gm,
  // A name in quotes, unless it is the value of a field.
  /(?<=^|[\s(=[])(?<!': )'[^'\n]*'(?!:)|`[^`\n]*`|"[\w.~-]*[/\\](?![n"])[^"\n]*"/gm,
];
const WORD = /[^\s"',{}()[\]]+/g;
const PATH_OR_MEMBER = /[/\\]|\w\.[a-z]/i;
/** Errors say what they are at their start, and the patterns above need not be run over megabytes. */
const JUDGED_CHARS = 8000;

export function classify(message: string, status?: number): Failure {
  const text = message.slice(0, JUDGED_CHARS);
  const waitMs = waitIn(text);
  const kind = kindOf(proseOf(text), status, waitMs > 0 || NAMES_ITS_END.test(text));
  return waitMs > 0 ? withWait({ kind, message }, waitMs) : { kind, message };
}

/** The sign of a CLI whose version differs from what its adapter knows. */
export function isUnknownFlag({ kind, message }: Failure): boolean {
  return kind === 'invalid' && UNKNOWN_FLAG.test(message);
}

function proseOf(text: string): string {
  const sentences = text.replace(/\brun \/login\b/i, 'log in again');
  return NOT_PROSE.reduce((rest, pattern) => rest.replace(pattern, '_'), sentences)
    .replaceAll('\\n', ' ')
    .replace(WORD, (word) => (PATH_OR_MEMBER.test(word) ? '_' : word));
}

function kindOf(prose: string, knownStatus: number | undefined, namesItsEnd: boolean): FailureKind {
  const status = knownStatus ?? statusIn(prose);
  const coded = [...prose.matchAll(CODE)].map(([, field, clause]) => CODES.get(field ?? clause ?? ''));
  const says = (kind: keyof typeof PHRASES) => coded.includes(kind) || PHRASES[kind].test(prose);
  if (status === 402) return 'billing';
  if (status === 529 || says('overloaded')) return 'overloaded';
  if (status !== undefined && status >= 500) return 'transient';
  // Providers send an empty account as 400 or 429, and a spent plan as 403, so the words decide before those statuses do.
  // A rate limit may offer more credit too, but only it names its end.
  if (says('billing')) return namesItsEnd ? 'rate_limit' : 'billing';
  if (status === 429 || says('rate_limit')) return 'rate_limit';
  if (status === 401 || status === 403) return 'auth';
  if (status === 413 || says('input_too_large')) return 'input_too_large';
  if (status === 400 || status === 404 || status === 422) return says('auth') ? 'auth' : 'invalid';
  // A login that could not be renewed for want of a network is still good.
  if (says('offline')) return 'offline';
  if (says('auth')) return 'auth';
  return coded.includes('invalid') || UNKNOWN_FLAG.test(prose) || UNKNOWN_MODEL.test(prose) ? 'invalid' : 'transient';
}

function statusIn(prose: string): number | undefined {
  const found = /(?:^|\bstatus(?: code)?:? |\b(?:api)?error(?: code)?:? |\bHTTP )([45]\d\d)(?![\w-])/i.exec(prose);
  return found ? Number(found[1]) : undefined;
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const WAIT = /(?:try again|retry|resets?) (?:in|after) (?:~ ?|about )?((?:\d+(?:\.\d+)? ?[a-z]+[ ,]*)+)/i;

/** The wait that a message names, in milliseconds, or 0 if it names none. */
function waitIn(message: string): number {
  const span = WAIT.exec(message)?.[1] ?? '';
  let total = 0;
  for (const [, amount, unit = ''] of span.toLowerCase().matchAll(/([\d.]+) ?(ms|milli|[smhd])/g)) {
    total += Number(amount) * (UNIT_MS[unit] ?? 1);
  }
  return total;
}
