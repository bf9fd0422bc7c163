import type { Cost } from '@agentclientprotocol/sdk';
import type { Usage } from '../common/adapter.ts';

/** A prompt response's `usage`, which is not yet in the protocol's stable schema. */
export interface TokenCounts {
  totalTokens?: number;
  inputTokens?: number;
  outputTokens?: number;
  cachedReadTokens?: number | null;
  cachedWriteTokens?: number | null;
}

/** Tokens come per turn, but cost as the session's running total. */
export class Spending {
  private unreported = 0;

  /** The total is unknown in a resumed session, until the agent first tells it. */
  constructor(private total: number | undefined) {}

  noteTotal(cost: Cost | null | undefined): void {
    if (cost?.currency !== 'USD') return;
    if (this.total !== undefined) this.unreported += Math.max(0, cost.amount - this.total);
    this.total = cost.amount;
  }

  take(counts: TokenCounts | null | undefined): Usage | undefined {
    const cost = this.unreported;
    this.unreported = 0;
    if (!counts && cost === 0) return undefined;
    const { inputTokens: input = 0, outputTokens: output = 0, totalTokens: total = 0 } = counts ?? {};
    const read = counts?.cachedReadTokens ?? 0;
    const cached = read + (counts?.cachedWriteTokens ?? 0);
    // Agents differ on whether the input count includes the cache. The total shows which.
    const isCacheApart = cached > input || total >= input + cached + output;
    const usage = {
      input_tokens: input + (isCacheApart ? cached : 0),
      cached_input_tokens: read,
      output_tokens: output,
    };
    return cost > 0 ? { ...usage, cost_usd: cost } : usage;
  }
}
