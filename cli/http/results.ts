/** What the routes answer. `npm run docs` turns these types into the result schemas of the OpenAPI document. */

import type { SubagentView } from '../../engine/api/subagents.ts';
import type { JobResult, JobSummary } from '../../engine/api/views/job.ts';
import type { PlanView, TaskSummary, TaskView } from '../../engine/api/views/plan.ts';
import type { Problem } from '../../engine/base/errors.ts';
import type { ChoiceView } from '../../engine/model/choice.ts';
import type { ROUTES } from './routes/table.ts';

/** These have names in the document, so that a generated client has one type for each. */
export interface Shapes {
  JobResult: JobResult;
  JobSummary: JobSummary;
  Subagent: SubagentView;
  Choice: ChoiceView;
  Plan: PlanView;
  Task: TaskView;
  TaskSummary: TaskSummary;
  Usage: JobResult['usage'];
  Context: NonNullable<JobResult['context']>;
  Telemetry: NonNullable<JobResult['context_telemetry']>;
  Progress: NonNullable<JobResult['progress']>;
  Evidence: NonNullable<TaskView['evidence']>;
  Problem: Problem;
  /** The server adds codes of its own, such as `unauthorized`. */
  Refusal: { error: Omit<Problem, 'code'> & { code: string } };
}

export type Results = {
  [Route in (typeof ROUTES)[number] as Route['name']]: Awaited<ReturnType<Route['operation']>>;
} & { getHealth: Health };

export interface Health {
  ok: boolean;
  version: string;
  db_ok: boolean;
}
