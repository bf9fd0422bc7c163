import type { ChoiceStatus } from './choice.ts';
import type { JobState } from './job.ts';
import { type Job, subagentFields } from './job-kinds.ts';
import type { TaskStatus } from './plan.ts';
import type { Message } from './session.ts';
import type { describeTelemetry, Subagent } from './subagent.ts';

interface AboutJob {
  job_id: string;
  session_id: string;
  subagent_id: string | null;
  alias: string | null;
  cli: string | null;
}

export interface AboutSubagent {
  session_id: string;
  subagent_id: string;
  alias: string;
  cli: string;
}

/**
 * An event announces a change to a record, and is committed together with that change. It only says where to look,
 * since the records hold the truth. Beyond ids it carries only what a record will not remember, for late readers.
 */
export type StoreEvent =
  | { type: 'session'; session_id: string }
  | ({ type: 'message'; session_id: string; message_id: string } & Pick<Message, 'kind' | 'from' | 'to'>)
  | { type: 'artifact'; session_id: string; artifact_id: string }
  | { type: 'subagent'; session_id: string; subagent_id: string }
  | ({ type: 'status'; status: string; last_seen_at: number } & AboutSubagent)
  | ({ type: 'blocked'; tail: string; last_seen_at: number } & AboutSubagent)
  | ({ type: 'conversation'; native_id: string } & AboutSubagent)
  | ({ type: 'context'; telemetry: ReturnType<typeof describeTelemetry> } & AboutSubagent)
  | { type: 'choice'; session_id: string; choice_id: string; status: ChoiceStatus }
  | ({ type: 'job'; state: JobState; status: string; kind: Job['kind']; host: string; queue: string } & AboutJob)
  | ({ type: 'output'; batch: number; tail: string } & AboutJob)
  /** Someone other than the job's processor wants something of it: a cancel, a steer, a question. */
  | ({ type: 'control' } & AboutJob)
  /** Whoever waits for the job should stop waiting. */
  | ({ type: 'detach' } & AboutJob)
  /** A slot was freed or a job joined the line, so that host should check which jobs may start. */
  | { type: 'slots'; host: string }
  /** The plan, or one of its jobs, has changed. */
  | { type: 'plan'; plan_id: string; session_id: string }
  | { type: 'task'; session_id: string; plan_id: string; plan: string; task: string; status: TaskStatus }
  | { type: 'schedule'; schedule_id: string }
  /** That host's workers have work in a queue whose jobs have no record. */
  | { type: 'queue'; host: string; queue: string }
  | { type: 'notice'; recipient: string; host: string }
  /** The connection was lost, so anything may have happened. */
  | { type: 'gap' };

export function aboutJob(job: Job): AboutJob {
  return { job_id: job.id, session_id: job.session_id, ...subagentFields(job) };
}

export function aboutSubagent({ id, session_id, alias, setup }: Subagent): AboutSubagent {
  return { session_id, subagent_id: id, alias, cli: setup.cli };
}
