import type { Usage } from '../../adapters/common/adapter.ts';

export function span(ms: number): string {
  const seconds = Math.max(0, ms / 1000);
  if (seconds < 9.95) return `${seconds.toFixed(1)}s`;
  if (seconds < 60) return `${Math.max(10, Math.floor(seconds))}s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m${String(Math.floor(seconds % 60)).padStart(2, '0')}s`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours}h${String(minutes % 60).padStart(2, '0')}m` : `${Math.floor(hours / 24)}d`;
}

/** How long ago, in its largest unit. */
export function age(time: string): string {
  return span(Date.now() - Date.parse(time)).replace(/^(\d+)(?:\.\d)?([a-z]).*/, '$1$2');
}

/** The local time, with the date only if it is not today's. */
export function clock(time: string | number): string {
  const date = new Date(time);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? local.slice(11, 19) : `${local.slice(0, 10)} ${local.slice(11, 16)}`;
}

export function compact(amount: number): string {
  if (amount < 1000) return String(amount);
  const [scaled, unit] = amount < 999_500 ? [amount / 1000, 'k'] : [amount / 1e6, 'M'];
  return `${Number(scaled.toFixed(scaled < 100 ? 1 : 0))}${unit}`;
}

export function dollars(cost: number): string {
  if (cost > 0 && cost < 0.0001) return '<$0.0001';
  return `$${cost.toFixed(cost > 0 && cost < 0.01 ? 4 : 2)}`;
}

/** Empty where the CLI told nothing. */
export function spending({ input_tokens, output_tokens, cost_usd }: Usage): string {
  const tokens = input_tokens + output_tokens > 0 && `${compact(input_tokens)} in, ${compact(output_tokens)} out`;
  return [tokens, cost_usd !== undefined && dollars(cost_usd)].filter(Boolean).join(', ');
}

export function counted(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** What a job is called on a screen: its subagent's alias, its workflow's name, or else its kind. */
export function nameOf({ alias, workflow, kind }: { alias: string | null; workflow?: string; kind: string }): string {
  return alias ?? workflow ?? kind;
}
