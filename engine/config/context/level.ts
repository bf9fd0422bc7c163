/** How full a conversation is, and how that is told. */
import { oneLine } from '../../../adapters/text/text.ts';
import type { Thresholds } from './settings.ts';

/** A size that the CLI has not told is undefined, never 0. */
export interface ContextReading {
  tokens?: number;
  peak?: number;
  window?: number;
  compactions: number;
}

export const REPORT_PREFIX = '[subagent-context]';

export type ContextLevel = 'ok' | 'warn' | 'block';

export function contextLevelOf({ tokens, window, compactions }: ContextReading, limits: Thresholds): ContextLevel {
  const reaches = (limit = 0) => tokens !== undefined && limit > 0 && tokens >= limit;
  const afterCompaction = compactions > 0 ? limits.compaction_action : 'off';
  if (reaches(limits.block_tokens) || afterCompaction === 'block') return 'block';
  return reaches(limits.warn_tokens) || reaches(window && window * limits.warn_ratio) || afterCompaction === 'warn'
    ? 'warn'
    : 'ok';
}

export function sizeText({ tokens, peak = 0, window, compactions }: ContextReading): string {
  const thousands = (amount: number) => `~${Math.round(amount / 1000)}k`;
  return [
    tokens === undefined ? 'size unknown' : `${thousands(tokens)} tokens`,
    tokens !== undefined && window && `${Math.round((100 * tokens) / window)}% of its window`,
    peak > (tokens ?? 0) + 2000 && `peak ${thousands(peak)}`,
    compactions > 0 && `COMPACTED x${compactions}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** `advice` follows a reading that is past a threshold. */
export function reportLine(
  name: string,
  model: string | undefined,
  reading: ContextReading,
  level: ContextLevel,
  advice: string,
  caveat = '',
): string {
  const who = `${oneLine(name, 80)}${model ? ` (${oneLine(model, 40)})` : ''}`;
  return `${REPORT_PREFIX} ${who}: ${sizeText(reading)}${caveat}${level === 'ok' ? '' : ` — OVER THRESHOLD: ${advice}`}`;
}
