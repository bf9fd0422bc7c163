/** Turns the store's events, which only say where to look, into the ones that callers get. */

import { iso } from '../../base/index.ts';
import { type Engine, readBatches } from '../../core/index.ts';
import { plainOutput, type StoreEvent } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import type { ChangedEvent, PublicEvent } from './shapes.ts';

type EventOf<Type> = Extract<PublicEvent, { type: Type }>;

/** A public event before it has its id. */
export type Frame = Pick<PublicEvent, 'type' | 'payload'>;

/** Makes the public form of an event. It reads only fields that never change, so a replay matches the live event. */
export async function frameOf(engine: Engine, event: StoreEvent): Promise<Frame | undefined> {
  if (!('session_id' in event)) return undefined;
  const { store } = engine;
  const frame = <Type extends PublicEvent['type']>(type: Type, fields: Omit<EventOf<Type>['payload'], 'session_id'>) =>
    ({ type, payload: { session_id: event.session_id, ...fields } }) as Frame;
  switch (event.type) {
    case 'session':
      return frame('session_created', { task: (await store.read(keys.session(event.session_id)))?.task });
    case 'message': {
      const { message_id, kind, from, to } = event;
      return frame('message_appended', { message_id, kind, from_peer_id: from, to_peer_id: to });
    }
    case 'artifact': {
      const { artifact_id } = event;
      return frame('artifact_posted', { artifact_id, kind: (await store.read(keys.artifact(artifact_id)))?.kind });
    }
    case 'choice': {
      const { choice_id, status } = event;
      if (status === 'cancelled') return frame('choice_cancelled', { choice_id });
      const choice = await store.read(keys.choice(choice_id));
      if (status === 'pending')
        return frame('choice_created', { choice_id, question: choice?.question, job_id: choice?.job_id });
      return frame('choice_resolved', { choice_id, selected: choice?.answer?.selected ?? null });
    }
    case 'status':
      return frame('subagent_status', { ...who(event), status: event.status, last_seen_at: iso(event.last_seen_at) });
    case 'blocked':
      return frame('subagent_blocked', { ...who(event), raw_tail: event.tail, last_seen_at: iso(event.last_seen_at) });
    case 'conversation':
      return frame('subagent_native_session', { ...who(event), native_session_id: event.native_id });
    case 'context':
      return frame('subagent_context', { ...who(event), context_telemetry: event.telemetry });
    case 'output': {
      const { job_id, batch, tail } = event;
      const entries = await readBatches(engine, job_id, batch, batch);
      const text = plainOutput(entries);
      const truncated = entries.length === 0 || undefined;
      if (!text && !truncated) return undefined;
      return frame('subagent_output', { ...who(event), job_id, stream: 'stdout', text, raw_tail: tail, truncated });
    }
    case 'job': {
      const { job_id, kind, state, status } = event;
      return frame('job_state', { ...who(event), job_id, kind, state, status });
    }
    case 'task': {
      const { plan_id, plan, task, status } = event;
      return frame('task_status', { plan_id, plan, task, status });
    }
    default:
      return undefined;
  }
}

function who<Name>({ subagent_id, alias, cli }: Record<'subagent_id' | 'alias' | 'cli', Name>) {
  return { subagent_id, alias, cli_type: cli };
}

/** Says only that something has changed, and reads nothing. A subagent that floods then costs a screen a few bytes. */
export function briefFrameOf(event: StoreEvent): Pick<ChangedEvent, 'type' | 'payload'> | undefined {
  if (event.type === 'output') return { type: 'changed', payload: { output_of: event.job_id } };
  const isShown = ['job', 'choice', 'context', 'subagent', 'plan', 'schedule'].includes(event.type);
  return isShown ? { type: 'changed', payload: {} } : undefined;
}
