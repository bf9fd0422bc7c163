/** A plan as people write it. */
import { z } from 'zod';
import {
  count,
  dollars,
  duration,
  type Fault,
  flag,
  keepsZero,
  list,
  repositoryPath,
  shown,
  suggestion,
} from '../base/index.ts';
import { MAX_ROUNDS } from './turn-checks.ts';

export const MAX_PLAN_TASKS = 2000;

/** The name of a plan or a task. It is restricted because it becomes part of a branch's name and of an alias. */
const name = z
  .string()
  .trim()
  .regex(
    /^(?!.*\.\.|.*\.lock$|.*\.$)[\p{L}\p{N}][\p{L}\p{N}\p{M}_.-]{0,47}$/u,
    'takes up to 48 letters, digits, "-", "_" and ".", starts with a letter or digit, and does not end in "." or ".lock"',
  );
const word = z.string().trim().min(1).max(200);
const commands = z.array(z.string().trim().min(1).max(10_000)).max(50);
const rounds = keepsZero(count.refine((value) => value <= MAX_ROUNDS, `must be at most ${MAX_ROUNDS}`));
const budget = z.object({ cost_usd: dollars.optional(), tokens: count.optional() });

const cast = z
  .object({ cli: word, agent: word, model: word, effort: word, profile: word, fallback: list(word) })
  .partial();

const reviewer = z.preprocess(
  (value) =>
    flag.safeParse(value).data === undefined
      ? typeof value === 'string'
        ? { cli: value }
        : value
      : flag.parse(value)
        ? {}
        : null,
  cast
    .omit({ profile: true })
    .extend({ rounds: rounds.optional().describe('How often it may send the task back. Default: 2') })
    .nullable(),
);

const fields = cast
  .extend({
    title: z.string().trim().max(300),
    objective: z.string().trim().max(100_000),
    acceptance: z.array(z.string().trim().min(1).max(2000)).max(100).describe('What must be true when it is done'),
    scope: list(repositoryPath).describe('Paths or globs that it may change. Default: any'),
    resources: list(word).describe('Held exclusively while it runs'),
    depends_on: keepsZero(list(word)),
    checks: commands.describe('Commands that Squad runs itself'),
    rounds: rounds.describe('How often a failed check goes back for repair. Default: 2'),
    expect_changes: flag.describe('false for a task that only reports'),
    reviewer,
    accept: z.enum(['manual', 'checks']).describe('checks: done once checks and reviewer pass'),
    budget: budget.extend({ timeout: duration.refine((ms) => ms > 0, 'must be longer than 0').optional() }),
  })
  .partial();

export const planSchema = z.object({
  $schema: z.string().optional(),
  plan: name,
  checks: commands.optional().describe('Run on the combined result of each acceptance'),
  budget: budget.optional(),
  concurrency: count.refine((value) => value > 0, 'must be at least 1').optional(),
  rubric: z
    .string()
    .trim()
    .optional()
    .describe("The reviewer's questions. Default: .squad/rubric.yml, else Squad's own"),
  defaults: fields.optional().describe('Any field of a task'),
  tasks: z
    .array(fields.extend({ id: name }))
    .min(1)
    .max(MAX_PLAN_TASKS),
});

export type PlanSpec = z.output<typeof planSchema>;
export type TaskSpec = ReturnType<typeof withDefaults>;

export function withDefaults(task: PlanSpec['tasks'][number], defaults: PlanSpec['defaults'] = {}) {
  // A task on another CLI does not inherit the default model and effort, which would mean nothing there.
  const { model, effort, ...portable } = defaults;
  const given = { ...(task.cli && task.cli !== defaults.cli && defaults.cli ? portable : defaults), ...task };
  return {
    ...given,
    title: given.title || task.id,
    objective: given.objective || given.title || '',
    acceptance: given.acceptance ?? [],
    scope: given.scope ?? [],
    resources: given.resources ?? [],
    depends_on: given.depends_on ?? [],
    checks: given.checks ?? [],
    rounds: given.rounds ?? 2,
    expect_changes: given.expect_changes ?? true,
    reviewer: given.reviewer ?? undefined,
    accept: given.accept ?? 'manual',
    budget: { ...defaults.budget, ...task.budget },
  };
}

/** Finds faults in tasks and their dependencies. `known` are the stored tasks. Corrects the case of ids in place. */
export function graphFaults(tasks: TaskSpec[], known: { id: string; depends_on: string[] }[]): Fault[] {
  const faults: Fault[] = [];
  const ids = new Map([...tasks, ...known].map(({ id }) => [id.toLowerCase(), id]));
  const seen = new Set<string>();
  for (const [index, task] of tasks.entries()) {
    const fault = (message: string, ...path: (string | number)[]) =>
      faults.push({ path: ['tasks', index, ...path], message });
    task.id = ids.get(task.id.toLowerCase()) ?? task.id;
    if (seen.has(task.id)) fault(`${shown(task.id)} is the id of an earlier task too`, 'id');
    seen.add(task.id);
    if (!task.objective) fault('is missing. Say what the task is to do', 'objective');
    if (task.acceptance.length === 0) fault('is missing. Give at least one criterion', 'acceptance');
    if (task.accept === 'checks' && task.checks.length === 0 && !task.reviewer && !task.expect_changes) {
      fault('has nothing to go by: the task has no checks, no reviewer and no changes', 'accept');
    }
    const dependencies = task.depends_on.map((written, at) => {
      const id = ids.get(written.toLowerCase());
      const near = id || faults.length > 20 ? undefined : suggestion(written, [...ids.values()]);
      if (!id)
        fault(`there is no task ${shown(written)}${near ? `. Did you mean ${shown(near)}?` : ''}`, 'depends_on', at);
      return id ?? written;
    });
    task.depends_on = [...new Set(dependencies)];
  }
  const cycle =
    faults.length === 0
      ? findCycle(new Map([...known, ...tasks].map(({ id, depends_on }) => [id, depends_on])))
      : undefined;
  if (cycle) {
    const index = tasks.findIndex(({ id }) => cycle.includes(id));
    faults.push({ path: ['tasks', index, 'depends_on'], message: `these depend on each other: ${cycle.join(' → ')}` });
  }
  return faults;
}

function findCycle(dependencies: Map<string, string[]>): string[] | undefined {
  const cleared = new Set<string>();
  const trail = new Set<string>();
  const visit = (id: string): string[] | undefined => {
    if (trail.has(id)) return [...[...trail].slice([...trail].indexOf(id)), id];
    if (cleared.has(id)) return undefined;
    trail.add(id);
    for (const next of dependencies.get(id) ?? []) {
      const cycle = visit(next);
      if (cycle) return cycle;
    }
    trail.delete(id);
    cleared.add(id);
    return undefined;
  };
  for (const id of dependencies.keys()) {
    const cycle = visit(id);
    if (cycle) return cycle;
  }
  return undefined;
}

/** Gives the plan's JSON Schema, for editors. It has the usual spelling of each value, though Squad accepts more. */
export function planJsonSchema() {
  return z.toJSONSchema(planSchema, {
    io: 'output',
    override({ jsonSchema }) {
      // Not every editor knows Unicode classes.
      if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
    },
  });
}
