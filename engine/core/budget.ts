/** What a session has spent, failed attempts included, and the limits on it. */
import type { Usage } from '../../adapters/common/adapter.ts';
import type { Problem } from '../base/errors.ts';
import { keys } from '../store/keys.ts';
import type { Store } from '../store/store.ts';
import type { Transaction } from '../store/transaction.ts';

export interface Budget {
  cost_usd?: number;
  tokens?: number;
}

/** Counters rather than a record, so that busy subagents do not contend for it. */
export function spend(tx: Transaction, sessionId: string, usage: Usage): void {
  for (const [field, amount] of Object.entries(usage)) {
    if (Number.isFinite(amount)) tx.command('HINCRBYFLOAT', keys.usage(sessionId), field, amount);
  }
}

export async function sessionUsage({ redis }: Store, sessionId: string): Promise<Usage> {
  const {
    input_tokens = 0,
    cached_input_tokens = 0,
    output_tokens = 0,
    cost_usd,
  } = await redis.hgetall(keys.usage(sessionId));
  return {
    input_tokens: Number(input_tokens),
    cached_input_tokens: Number(cached_input_tokens),
    output_tokens: Number(output_tokens),
    cost_usd: cost_usd === undefined ? undefined : Number(Number(cost_usd).toFixed(9)),
  };
}

/** Which limit is reached, in words. */
export function overrun({ input_tokens, output_tokens, cost_usd = 0 }: Usage, budget: Budget): string | undefined {
  const tokens = input_tokens + output_tokens;
  if (budget.cost_usd !== undefined && cost_usd >= budget.cost_usd)
    return `$${cost_usd.toFixed(4)} of its $${budget.cost_usd}`;
  return budget.tokens !== undefined && tokens >= budget.tokens
    ? `${tokens} of its ${budget.tokens} tokens`
    : undefined;
}

export async function budgetProblem(store: Store, sessionId: string, budget?: Budget): Promise<Problem | undefined> {
  return budget && sessionProblem(await sessionUsage(store, sessionId), budget);
}

/** What is left of a budget after this much was spent. */
export function remainder({ cost_usd, tokens }: Budget, spent: Usage): Budget {
  return {
    cost_usd: cost_usd === undefined ? undefined : cost_usd - (spent.cost_usd ?? 0),
    tokens: tokens === undefined ? undefined : tokens - spent.input_tokens - spent.output_tokens,
  };
}

export function sessionProblem(usage: Usage, budget?: Budget): Problem | undefined {
  const spent = budget && overrun(usage, budget);
  if (!spent) return undefined;
  return {
    code: 'budget_exceeded',
    message: `The session has used ${spent}.`,
    hint: 'Ask whoever set limits.cost_usd or limits.tokens to raise it. A person can also begin anew with `squad sessions new`.',
  };
}
