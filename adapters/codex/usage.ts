import type { Usage } from '../common/adapter.ts';
import type { Tokens, TokenUsage } from './protocol.ts';

/** Turns the running totals of each thread, which outlast a resume and are sometimes repeated, into increments. */
export class UsageMeter {
  private readonly totals = new Map<string, Tokens>();

  advance(threadId: string, { total, last }: TokenUsage): Usage | undefined {
    const before = this.totals.get(threadId);
    this.totals.set(threadId, total);
    const spent = (key: keyof Tokens) => (before ? Math.max(0, total[key] - before[key]) : last[key]);
    const usage = {
      input_tokens: spent('inputTokens'),
      cached_input_tokens: spent('cachedInputTokens'),
      output_tokens: spent('outputTokens'),
    };
    return usage.input_tokens + usage.output_tokens > 0 ? usage : undefined;
  }
}
