/** A plan as the text of its file, or as a value. */

import { z } from 'zod';
import { listFaults, parseYaml, SquadError, type Yaml } from '../base/index.ts';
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

/** A plan that has no file. Its faults are refused with this hint, each after `prefix` and with no line. */
export function planWithoutFile(value: PlanSpec, hint: string, prefix = ''): Yaml<PlanSpec> {
  return {
    value,
    refusal: (faults) =>
      new SquadError(
        'validation_error',
        listFaults(faults, () => prefix),
        hint,
      ),
  };
}
