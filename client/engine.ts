/** What the fronts need of the engine besides its operations: the registry's descriptions, and the types of its views. */

export {
  type ChoiceView,
  DIRECTORY,
  type DryRunView,
  type HeldUp,
  inputOverHttp,
  inputSchemaOf,
  type JobResult,
  type JobRow,
  type JobSummary,
  type JsonSchema,
  OPERATIONS,
  type Operation,
  outputSchemaOf,
  type PlanView,
  problem,
  publicEvent,
  type StepView,
  type SubagentView,
  type TaskSummary,
  type TaskView,
} from '../engine/api/index.ts';
export { attachCommand } from '../engine/core/index.ts';
export { type RedisAddress, type StoreWatcher, watchStore, withoutPassword } from '../engine/store/index.ts';
