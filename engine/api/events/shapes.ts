import { z } from 'zod';
import { JOB_STATES, TASK_STATES } from '../../model/index.ts';
import { jobKind } from '../views/job.ts';
import { messageKind } from '../views/session.ts';
import { telemetry, time } from '../views/shapes.ts';

const who = { subagent_id: z.string(), alias: z.string(), cli_type: z.string() };
/** A command has no subagent, so the events of jobs may have none. */
const whoIfAnyone = {
  subagent_id: z.string().nullable(),
  alias: z.string().nullable(),
  cli_type: z.string().nullable(),
};

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ id: z.string(), type: z.literal(type), payload: z.object({ session_id: z.string(), ...shape }) });
}

/** An event as the library and the HTTP stream give it. A reader that hands its `id` back gets exactly the later ones. */
export const publicEvent = z
  .discriminatedUnion('type', [
    event('job_state', {
      ...whoIfAnyone,
      job_id: z.string(),
      kind: jobKind,
      state: z.enum(JOB_STATES),
      status: z.string(),
    }),
    event('task_status', { plan_id: z.string(), plan: z.string(), task: z.string(), status: z.enum(TASK_STATES) }),
    event('choice_created', { choice_id: z.string(), question: z.string().optional(), job_id: z.string().optional() }),
    event('choice_resolved', { choice_id: z.string(), selected: z.string().nullable() }),
    event('choice_cancelled', { choice_id: z.string() }),
    event('session_created', { task: z.string().optional() }),
    event('message_appended', {
      message_id: z.string(),
      kind: messageKind,
      from_peer_id: z.string().nullable(),
      to_peer_id: z.string().nullable(),
    }),
    event('artifact_posted', { artifact_id: z.string(), kind: z.string().optional() }),
    event('subagent_status', { ...who, status: z.string(), last_seen_at: time }),
    event('subagent_blocked', { ...who, raw_tail: z.string(), last_seen_at: time }),
    event('subagent_native_session', { ...who, native_session_id: z.string() }),
    event('subagent_context', { ...who, context_telemetry: telemetry.nullable() }),
    event('subagent_output', {
      ...whoIfAnyone,
      job_id: z.string(),
      stream: z.literal('stdout'),
      text: z.string(),
      raw_tail: z.string(),
      truncated: z.boolean().optional(),
    }),
    z.object({ id: z.string(), type: z.literal('gap'), payload: z.object({ message: z.string(), hint: z.string() }) }),
  ])
  .meta({ id: 'SquadEvent' });

export type PublicEvent = z.output<typeof publicEvent>;

/** What a brief stream has in the place of every event but `gap`. `output_of` is a job that has only printed more. */
export interface ChangedEvent {
  id: string;
  type: 'changed';
  payload: { output_of?: string };
}
