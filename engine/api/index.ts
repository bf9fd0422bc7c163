/** The registry of operations, their views, and the engine with every feature plugged in. */
export type { Operation } from './definition/operation.ts';
export { type EventOptions, openEvents } from './events/reader.ts';
export { type ChangedEvent, type PublicEvent, publicEvent } from './events/shapes.ts';
export { DIRECTORY, inputOverHttp, invoke } from './invoke.ts';
export { inputSchemaOf, type JsonSchema, outputSchemaOf } from './json-schemas.ts';
export { openEngine } from './open.ts';
export { OPERATIONS, type OperationTypes } from './registry.ts';
export type { ChoiceView } from './views/choice.ts';
export type { HeldUp } from './views/held-up.ts';
export type { JobResult, JobRow, JobSummary } from './views/job.ts';
export type { PlanView, TaskSummary, TaskView } from './views/plan-shapes.ts';
export type { DryRunView, StepView } from './views/run.ts';
export { problem } from './views/shapes.ts';
export type { SubagentView } from './views/subagent.ts';
