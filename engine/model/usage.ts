import type { Usage } from '../../adapters/common/adapter.ts';

export const NO_USAGE: Usage = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };

/** The cost stays unknown until one side has one. */
export function addUsage(a: Usage, b: Usage): Usage {
  const sum = {
    input_tokens: a.input_tokens + b.input_tokens,
    cached_input_tokens: a.cached_input_tokens + b.cached_input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
  };
  if (a.cost_usd === undefined && b.cost_usd === undefined) return sum;
  return { ...sum, cost_usd: Math.round(((a.cost_usd ?? 0) + (b.cost_usd ?? 0)) * 1e9) / 1e9 };
}
