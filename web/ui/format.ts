/** Numbers, times and names as the page writes them. */
import type { JobSummary, Usage } from '../data/types.ts';

export const counted = (amount: number, noun: string) =>
  `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;

export const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 }).format;

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? '<$0.01' : amount.toLocaleString('en', { style: 'currency', currency: 'USD' });
}

export const tokensOf = ({ input_tokens, output_tokens }: Usage) => input_tokens + output_tokens;

/** The cost where the CLI tells it, else the tokens. It is empty if nothing was used. */
export function spent(usage: Usage): string {
  if (usage.cost_usd) return dollars(usage.cost_usd);
  return tokensOf(usage) > 0 ? `${compact(tokensOf(usage))} tokens` : '';
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 950) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)} s`;
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Such as "5 min ago" and "in 2 h". */
export function relative(at: string, now: number): string {
  const ahead = Date.parse(at) - now;
  const minutes = Math.round(Math.abs(ahead) / 60_000);
  if (minutes < 1) return ahead > 5000 ? 'in a moment' : 'just now';
  const hours = Math.round(minutes / 60);
  const amount = minutes < 60 ? `${minutes} min` : hours < 48 ? `${hours} h` : `${Math.round(hours / 24)} days`;
  return ahead > 0 ? `in ${amount}` : `${amount} ago`;
}

export function dayAndTime(at: string | number): string {
  const parts = { weekday: 'short', day: 'numeric', month: 'short', hour: 'numeric', minute: '2-digit' } as const;
  return new Date(at).toLocaleString(undefined, parts);
}

export const lastPart = (path: string) => path.split('/').findLast(Boolean) ?? path;

export const shortCommit = (id: string) => id.slice(0, 7);

export const firstLine = (text: string) => text.trim().split('\n', 1)[0] ?? '';

export function nameOfJob({ alias, workflow, kind }: JobSummary): string {
  return alias ?? workflow ?? kind;
}

/** Control characters, and those that turn the direction of text or take no room, with which code can hide what it does. Those inside an emoji pass. */
const HIDDEN =
  /(?![\t\n]|(?<=\p{Emoji}\ufe0f?)(?<![\d#*])(?:\ufe0f|\u200d))[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** For text on which a decision rests: code, a file's name, a command to allow. */
export function revealed(text: string): string {
  const code = (char: string) => (char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  return text.replace(HIDDEN, (char) => (char === '\r' ? '␍' : `⟨U+${code(char)}⟩`));
}
