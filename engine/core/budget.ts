/** What a session has spent, failed attempts included, and the limits on it. */

import type { Usage } from '../../adapters/common/adapter.ts';
import { type Problem, SquadError } from '../base/index.ts';
import { type Budget, sessionProblem } from '../model/index.ts';
import { keys, type Store } from '../store/index.ts';
import type { Transaction } from './engine.ts';

/** Adds to a session's usage. That is kept in counters and not in a record, so that busy subagents do not contend. */
export function spend(tx: Transaction, sessionId: string, usage: Usage): void {
  for (const [field, amount] of Object.entries(usage)) {
    if (Number.isFinite(amount)) tx.addToField(keys.usage(sessionId), field, amount);
  }
}

export async function sessionUsage(store: Store, sessionId: string): Promise<Usage> {
  const {
    input_tokens = 0,
    cached_input_tokens = 0,
    output_tokens = 0,
    cost_usd,
  } = await store.fields(keys.usage(sessionId));
  return {
    input_tokens: Number(input_tokens),
    cached_input_tokens: Number(cached_input_tokens),
    output_tokens: Number(output_tokens),
    cost_usd: cost_usd === undefined ? undefined : Number(Number(cost_usd).toFixed(9)),
  };
}

export async function budgetProblem(store: Store, sessionId: string, budget?: Budget): Promise<Problem | undefined> {
  return budget && sessionProblem(await sessionUsage(store, sessionId), budget);
}

export async function checkBudget(store: Store, sessionId: string, budget?: Budget): Promise<void> {
  const spent = await budgetProblem(store, sessionId, budget);
  if (spent) throw new SquadError(spent.code, spent.message, spent.hint);
}
