import { z } from 'zod';
import { type Operation, operation } from '../../../engine/api/operation.ts';
import { diffPlan, getPlan, getTask, listPlans, planLog } from '../../../engine/api/plans.ts';
import { SquadError } from '../../../engine/base/errors.ts';
import { shown } from '../../../engine/base/input/lenient.ts';
import { planJsonSchema } from '../../../engine/model/plan-spec.ts';
import { addTasks } from '../../../engine/plans/add.ts';
import { applyPlan } from '../../../engine/plans/apply.ts';
import { steerPlan } from '../../../engine/plans/steer.ts';
import { decideTask } from '../../../engine/plans/update.ts';
import { directory, listOf, route } from './route.ts';

const PLAN = '/v1/plans/:plan';

/** A name means something only in a repository. */
function ofPlan<Schema extends z.ZodObject, Result>(inner: Operation<Schema, Result>) {
  const schema = z.object({
    ...inner.schema.shape,
    plan: z.string().describe("The plan's id, or with cwd its name"),
    cwd: directory.optional(),
  });
  return operation(schema, (engine, caller, { cwd, ...args }) => {
    if (cwd || args.plan.startsWith('plan_')) return inner(engine, caller, args as z.input<Schema>);
    const message = `The request does not say which repository has the plan ${shown(args.plan)}.`;
    throw new SquadError('validation_error', message, "Give cwd as an absolute path, or use the plan's id.");
  });
}

const add = operation(z.looseObject({ cwd: directory }), (engine, caller, { cwd: _, ...plan }) =>
  addTasks(engine, caller, plan),
);

function planBody() {
  const { properties, required = [], ...plan } = planJsonSchema();
  const own = z.toJSONSchema(add.schema);
  return { ...plan, properties: { ...own.properties, ...properties }, required: ['cwd', ...required] };
}

export const PLAN_ROUTES = [
  route('POST /v1/plans', 'addTasks', 'Add a plan, or tasks to one', add, { bodySchema: planBody }),
  route('GET /v1/plans', 'listPlans', 'Plans, the latest changed first', listOf('plans', listPlans)),
  route(`GET ${PLAN}`, 'getPlan', 'A plan with its tasks', ofPlan(getPlan)),
  route(`GET ${PLAN}/log`, 'getPlanLog', "A plan's history", ofPlan(planLog)),
  route(`POST ${PLAN}/apply`, 'applyPlan', 'Bring accepted work into the checkout', ofPlan(applyPlan)),
  route(`GET ${PLAN}/diff`, 'diffPlan', "The changes of a plan's result, or of one task", ofPlan(diffPlan)),
  route(`POST ${PLAN}/actions/:action`, 'steerPlan', 'Sync, pause, resume, cancel or remove a plan', ofPlan(steerPlan)),
  route(`GET ${PLAN}/tasks/:task`, 'getTask', 'A task with its packet, evidence and diff', ofPlan(getTask)),
  route(`POST ${PLAN}/tasks/:task/:action`, 'decideTask', 'Decide on a task', ofPlan(decideTask)),
];
