import type { describeTelemetry } from '../api/subagents.ts';
import type { Message } from '../core/timeline.ts';
import type { ChoiceStatus } from './choice.ts';
import type { Job, JobState } from './job.ts';
import type { TaskStatus } from './plan.ts';
import type { Subagent } from './subagent.ts';

interface AboutJob {
  job_id: string;
  subagent_id: string;
  session_id: string;
}

export interface AboutSubagent {
  session_id: string;
  subagent_id: string;
  alias: string;
  cli: string;
}

/**
 * Events say where to look. They are written with the change that they announce; the records hold the truth.
 * Beyond ids they carry only what a record will not remember, for readers that come late.
 */
export type SquadEvent =
  | { type: 'session'; session_id: string }
  | ({ type: 'message'; session_id: string; message_id: string } & Pick<Message, 'kind' | 'from' | 'to'>)
  | { type: 'artifact'; session_id: string; artifact_id: string }
  | { type: 'subagent'; session_id: string; subagent_id: string }
  | ({ type: 'status'; status: string; last_seen_at: number } & AboutSubagent)
  | ({ type: 'blocked'; tail: string; last_seen_at: number } & AboutSubagent)
  | ({ type: 'conversation'; native_id: string } & AboutSubagent)
  | ({ type: 'context'; telemetry: ReturnType<typeof describeTelemetry> } & AboutSubagent)
  | { type: 'choice'; session_id: string; choice_id: string; status: ChoiceStatus }
  | ({ type: 'job'; state: JobState; status: string; kind: Job['kind']; host: string; queue: string } & AboutJob &
      AboutSubagent)
  | ({ type: 'output'; batch: number; tail: string } & AboutJob & AboutSubagent)
  /** Someone other than the job's processor wants something of it: a cancel, a steer, a question. */
  | ({ type: 'control' } & AboutJob)
  /** Whoever waits for the job should stop waiting. */
  | ({ type: 'detach' } & AboutJob)
  /** `due`: one of its jobs has moved, or the coordinator has spoken, so its host should look at it. */
  | { type: 'plan'; plan_id: string; session_id: string; host: string; due?: boolean }
  | { type: 'task'; session_id: string; plan_id: string; plan: string; task: string; status: TaskStatus }
  | { type: 'notice'; recipient: string; host: string }
  /** The connection was lost, so anything may have happened. */
  | { type: 'gap' };

export function aboutJob({
  id,
  subagent_id,
  session_id,
}: {
  id: string;
  subagent_id: string;
  session_id: string;
}): AboutJob {
  return { job_id: id, subagent_id, session_id };
}

export function aboutSubagent({ id, session_id, alias, setup }: Subagent): AboutSubagent {
  return { session_id, subagent_id: id, alias, cli: setup.cli };
}
