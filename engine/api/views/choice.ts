import { z } from 'zod';
import { iso } from '../../base/index.ts';
import type { Engine } from '../../core/index.ts';
import { type Choice, describeChoice, type Scope } from '../../model/index.ts';
import { keys, type Selection } from '../../store/index.ts';
import { time } from './shapes.ts';

export const choiceKind = z.enum(['question', 'permission', 'plan', 'terminal']);

export const choiceView = z
  .object({
    choice_id: z.string(),
    kind: choiceKind,
    alias: z.string().nullish().describe("Who asks, where that is a step of the result's run"),
    question: z.string(),
    options: z.array(z.object({ id: z.string(), label: z.string(), tradeoff: z.string().optional() })),
    recommendation: z
      .object({
        option_id: z.string(),
        reason: z.string().optional(),
        confidence: z.enum(['low', 'medium', 'high']).optional(),
      })
      .nullable(),
  })
  .meta({ id: 'Choice' });
export type ChoiceView = z.output<typeof choiceView>;

/** A choice in a list, with who asks it. */
export const choiceRow = choiceView.extend({
  job_id: z.string().nullable(),
  alias: z.string().nullable(),
  workflow: z.string().optional().describe('The workflow whose own question it is'),
  session_id: z.string(),
  created_at: time,
});

export const answerFields = {
  selected: z.string().optional(),
  text: z.string().optional(),
  rationale: z.string().optional(),
};

export function choiceRowOf(choice: Choice): z.output<typeof choiceRow> {
  const { job_id = null, asker, workflow, session_id, created_at } = choice;
  return {
    ...describeChoice(choice),
    job_id,
    alias: asker?.alias ?? null,
    workflow,
    session_id,
    created_at: iso(created_at),
  };
}

/** The pending choices of a scope, oldest first. Where there are more than fit, the newest are given. */
export async function pendingChoiceRows({ store }: Engine, scope: Scope, selection: Selection<Choice>) {
  const { records, next_cursor } = await store.page(keys.choices(scope, 'pending'), keys.choice, selection);
  return { choices: records.reverse().map(choiceRowOf), next_cursor };
}
