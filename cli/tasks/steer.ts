/** `squad tasks sync`, `pause`, `resume`, `cancel` and `rm`. */

import type { PlanAction } from '../../engine/model/index.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { decide } from './decide.ts';

export function steer(action: PlanAction) {
  return async (invocation: Invocation, plan: string) => {
    const { out } = invocation;
    const result = await invocation.squad.plans.steer({ plan, action });
    out.result(result, () => {
      out.line(result.summary);
      for (const notice of result.notices) out.note(notice, 'yellow');
    });
  };
}

export function cancel(invocation: Invocation, ref: string, words: string[], flags: { note?: string }) {
  // `cancel PLAN TASK` is a slip for `PLAN:TASK`, and must not cancel the whole plan.
  const isWholePlan = !ref.includes(':') && words.length === 0;
  return isWholePlan ? steer('cancel')(invocation, ref) : decide('cancel')(invocation, ref, words, flags);
}
