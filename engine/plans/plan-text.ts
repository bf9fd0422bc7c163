/** A plan as the text of its file. */

import { z } from 'zod';
import { parseYaml, type Yaml } from '../base/index.ts';
import { type PlanSpec, planSchema } from '../model/index.ts';

const PROSE = ['title', 'objective', 'acceptance'];

export const planText = {
  text: z.string(),
  source: z.string().default('the plan').describe('What messages call the text'),
  profile: z.string().optional(),
  name: planSchema.shape.plan.optional().describe("Takes the place of the plan's own name"),
};

export function readPlanText({ text, source, name }: z.output<z.ZodObject<typeof planText>>): Yaml<PlanSpec> {
  const schema = name ? planSchema.extend({ plan: planSchema.shape.plan.default(name) }) : planSchema;
  const { value, refusal } = parseYaml(text, schema, { name: source, code: 'validation_error', prose: PROSE });
  return { value: { ...value, plan: name ?? value.plan }, refusal };
}
