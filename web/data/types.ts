/** Short names for the parts of results that several screens show. */
import type { ResultOf } from './squad.ts';

export type Inbox = ResultOf<'inbox'>;
export type JobSummary = ResultOf<'jobs.skim'>['job'];
export type LogEntry = ResultOf<'jobs.skim'>['entries'][number];
export type Usage = JobSummary['usage'];
export type Conversation = ResultOf<'subagents.turns'>;
export type Subagent = Conversation['subagent'];
export type Turn = Conversation['turns'][number];
export type Choice = Turn['choices'][number];
export type CheckRun = NonNullable<Turn['checks']>[number];
export type Plan = ResultOf<'plans.show'>['plan'];
export type TaskSummary = ResultOf<'plans.add'>['tasks'][number];
export type Task = Omit<ResultOf<'tasks.decide'>, 'notices'>;
export type Run = ResultOf<'workflows.show'>;
export type Step = Run['steps'][number];
export type Schedule = ResultOf<'schedules.list'>['schedules'][number];
export type Attempt = ResultOf<'subagents.compare'>['attempts'][number];
