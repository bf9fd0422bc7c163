import type { Usage } from '../../adapters/common/adapter.ts';
import { type Problem, stepTo } from '../base/index.ts';

export const NO_USAGE: Usage = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };

/** Adds two usages. The cost stays unknown only if both lack one. */
export function addUsage(a: Usage, b: Usage): Usage {
  const sum = {
    input_tokens: a.input_tokens + b.input_tokens,
    cached_input_tokens: a.cached_input_tokens + b.cached_input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
  };
  if (a.cost_usd === undefined && b.cost_usd === undefined) return sum;
  return { ...sum, cost_usd: Math.round(((a.cost_usd ?? 0) + (b.cost_usd ?? 0)) * 1e9) / 1e9 };
}

/** What was spent on top of `before`. */
export function usageSince(now: Usage, before: Usage): Usage {
  return addUsage(now, {
    input_tokens: -before.input_tokens,
    cached_input_tokens: -before.cached_input_tokens,
    output_tokens: -before.output_tokens,
    cost_usd: before.cost_usd && -before.cost_usd,
  });
}

/** A limit on what a session, a plan, a task or a run may spend. */
export interface Budget {
  cost_usd?: number;
  tokens?: number;
  /** Only a workflow's run has this one, which its script sees as `budget`. */
  output_tokens?: number;
}

/** Says in words which limit of the budget is reached, or gives undefined if none is. */
export function overrun({ input_tokens, output_tokens, cost_usd = 0 }: Usage, budget: Budget): string | undefined {
  const tokens = input_tokens + output_tokens;
  if (budget.cost_usd !== undefined && cost_usd >= budget.cost_usd)
    return `$${cost_usd.toFixed(4)} of its $${budget.cost_usd}`;
  if (budget.output_tokens !== undefined && output_tokens >= budget.output_tokens)
    return `${output_tokens} of its ${budget.output_tokens} output tokens`;
  return budget.tokens !== undefined && tokens >= budget.tokens
    ? `${tokens} of its ${budget.tokens} tokens`
    : undefined;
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
    hint: `Ask whoever set limits.cost_usd or limits.tokens to raise it. A person can also begin anew with ${stepTo('sessions.start')}.`,
  };
}

/** The lower of each limit. */
export function tighter(budget: Budget = {}, other: Budget = {}): Budget {
  const lower = (one?: number, two?: number) =>
    one === undefined || two === undefined ? (one ?? two) : Math.min(one, two);
  return { ...budget, cost_usd: lower(budget.cost_usd, other.cost_usd), tokens: lower(budget.tokens, other.tokens) };
}

/** One of so many equal parts of a budget. */
export function shareOf({ cost_usd, tokens }: Budget, parts: number): Budget {
  return { cost_usd: cost_usd && cost_usd / parts, tokens: tokens && Math.ceil(tokens / parts) };
}
