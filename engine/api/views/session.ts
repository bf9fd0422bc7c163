import { z } from 'zod';
import { iso } from '../../base/index.ts';
import { type Engine, readTimeline, sessionUsage } from '../../core/index.ts';
import { type Message, type Scope, type Session, scopes } from '../../model/index.ts';
import { keys, type Selection, type Store } from '../../store/index.ts';
import { time, usage } from './shapes.ts';

export const sessionView = z
  .object({
    id: z.string(),
    root_task: z.string(),
    repo_path: z.string(),
    main_peer_id: z.string().describe('The CLI of the main agent that started it'),
    subagent_count: z.int(),
    usage,
    created_at: time,
    updated_at: time,
  })
  .meta({ id: 'Session' });

export const messageKind = z.enum([
  'user_task',
  'main_to_sub',
  'sub_to_main',
  'sub_status',
  'system',
  'choice_request',
  'choice_resolved',
]);

export const messageView = z
  .object({
    id: z.string(),
    session_id: z.string(),
    job_id: z.string().nullable(),
    from_peer_id: z.string().nullable(),
    to_peer_id: z.string().nullable(),
    kind: messageKind,
    content: z.string(),
    artifact_refs: z.string(),
    created_at: time,
  })
  .meta({ id: 'Message' });

export async function describeSession({ store }: Engine, session: Session) {
  const [usage, active, subagents] = await Promise.all([
    sessionUsage(store, session.id),
    store.scoreOf(keys.sessions(scopes.all), session.id),
    store.idCount(keys.subagents(scopes.session(session.id))),
  ]);
  return {
    id: session.id,
    root_task: session.task,
    repo_path: session.cwd,
    main_peer_id: session.owner_cli,
    subagent_count: subagents,
    usage,
    created_at: iso(session.created_at),
    updated_at: iso(active ?? session.created_at),
  };
}

async function describeMessage(store: Store, message: Message) {
  return {
    id: message.id,
    session_id: message.session_id,
    job_id: message.job_id ?? null,
    from_peer_id: message.from,
    to_peer_id: message.to,
    kind: message.kind,
    content: await store.text(message.id),
    artifact_refs: '[]',
    created_at: iso(message.created_at),
  };
}

/** The sessions of a scope, the latest active first. */
export async function sessionViews(engine: Engine, scope: Scope, selection: Selection<Session>) {
  const { records, next_cursor } = await engine.store.page(keys.sessions(scope), keys.session, selection);
  return { sessions: await Promise.all(records.map((session) => describeSession(engine, session))), next_cursor };
}

/** The newest messages of a session or a subagent, oldest first. */
export async function messageViews({ store }: Engine, ownerId: string, limit: number, offset = 0) {
  const page = await readTimeline(store, ownerId, limit, offset);
  return Promise.all(page.map((message) => describeMessage(store, message)));
}
