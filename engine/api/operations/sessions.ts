import { z } from 'zod';
import { preview } from '../../../adapters/text/text.ts';
import { checkSize, iso, MAX_PROMPT_CHARS, SquadError, stepTo } from '../../base/index.ts';
import { createSession, findSession, findSubagent, readTimeline, subagentRef, takeNotices } from '../../core/index.ts';
import { answerText, existingDirectory, type Message, scopeOf, scopes } from '../../model/index.ts';
import { keys, type Store } from '../../store/index.ts';
import { ANYONE, noSubagent } from '../definition/access.ts';
import { around, listPlace, nextCursor, paging } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import {
  describeSession,
  messageKind,
  messageView,
  messageViews,
  sessionView,
  sessionViews,
} from '../views/session.ts';
import { texts, time } from '../views/shapes.ts';
import { subagentView, subagentViews } from '../views/subagent.ts';

/** Starts a session. A subagent may not, as that would become the latest session of whoever works in the repository. */
export const startSession = operation({
  summary: 'Begin a separate piece of work, with its own aliases and timeline',
  route: 'POST /v1/sessions',
  effect: 'acts',
  access: noSubagent('start a session'),
  needsDirectory: true,
  input: z.object({
    cwd: z.string().default('.'),
    task: z.string().default('').describe('What the session is for'),
    owner_cli: z.string().max(64).optional(),
    owner_native_session_id: z.string().optional(),
  }),
  output: z.object({ session_id: z.string() }),
  async run(engine, caller, { cwd = '.', task, owner_cli }) {
    checkSize('task', task, MAX_PROMPT_CHARS);
    const beginning = { cwd: existingDirectory(caller, cwd), task, owner_cli };
    return { session_id: (await engine.transact(async (tx) => createSession(tx, engine, caller, beginning))).id };
  },
});

export const listSessions = operation({
  summary: 'Sessions, the latest active first',
  route: 'GET /v1/sessions/recent',
  effect: 'reads',
  access: ANYONE,
  input: z.object(paging),
  output: z.object({ sessions: z.array(sessionView), next_cursor: nextCursor }),
  run: (engine, caller, args) => sessionViews(engine, scopeOf(caller, args), args),
});

export const browseSessions = operation({
  summary: 'The sessions around one place in their list, for a screen',
  route: 'GET /v1/browse/sessions',
  effect: 'reads',
  access: ANYONE,
  input: z.object(listPlace),
  output: around(sessionView),
  run: async (engine, caller, args) => {
    const page = await engine.store.around(keys.sessions(scopeOf(caller, args)), keys.session, args);
    return { ...page, items: await Promise.all(page.items.map((session) => describeSession(engine, session))) };
  },
});

export const showSession = operation({
  summary: 'A session with its subagents, and its latest messages and artifacts',
  route: 'GET /v1/sessions/:session_id',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ session_id: z.string(), limit: paging.limit }),
  output: sessionView.extend({
    subagents: z.array(subagentView),
    messages: z.array(messageView),
    artifacts: z.array(z.object({ id: z.string(), kind: z.string(), path: z.string().nullable(), created_at: time })),
  }),
  run: async (engine, caller, { session_id, limit }) => {
    const session = await findSession(engine, caller, session_id);
    if (!session) throw new SquadError('session_not_found', 'No session was named.', `See ${stepTo('sessions.list')}.`);
    const artifactIds = await engine.store.items(keys.artifacts(session.id), -limit, -1);
    const artifacts = await engine.store.readAll(artifactIds.map(keys.artifact));
    return {
      ...(await describeSession(engine, session)),
      subagents: (await subagentViews(engine, scopes.session(session.id), { limit: 1000 })).subagents,
      messages: await messageViews(engine, session.id, limit),
      artifacts: artifacts.map(({ id, kind, path, created_at }) => ({ id, kind, path, created_at: iso(created_at) })),
    };
  },
});

export const listMessages = operation({
  summary: 'The newest messages of a session or a subagent, oldest first',
  route: 'GET /v1/messages',
  effect: 'reads',
  access: ANYONE,
  input: z.object({
    ...subagentRef,
    limit: z.int().positive().default(500),
    offset: z.int().nonnegative().default(0).describe('How many of the newest to skip'),
  }),
  output: z.object({ messages: z.array(messageView), total: z.int() }),
  async run(engine, caller, { limit, offset, ...ref }) {
    const isOfSubagent = ref.alias || ref.subagent_id;
    const owner = await (isOfSubagent
      ? findSubagent(engine, caller, ref)
      : findSession(engine, caller, ref.session_id));
    if (!owner) return { messages: [], total: 0 };
    const [messages, total] = await Promise.all([
      messageViews(engine, owner.id, limit, offset),
      engine.store.itemCount(keys.timeline(owner.id)),
    ]);
    return { messages, total };
  },
});

export const skimMessages = operation({
  summary: "The start of each of a session's newest messages, for a screen",
  route: 'GET /v1/browse/messages',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ session_id: z.string(), limit: paging.limit, bytes: z.int().positive() }),
  output: z.object({
    messages: z.array(
      z.object({
        id: z.string(),
        kind: messageKind,
        from: z.string().nullable(),
        to: z.string().nullable(),
        content: z.string(),
        created_at: time,
      }),
    ),
  }),
  async run({ store }, _caller, { session_id, limit, bytes }) {
    const skimmed = (await readTimeline(store, session_id, limit)).map(async (message) => {
      const { id, kind, from, to, created_at } = message;
      return { id, kind, from, to, content: await gistOf(store, message, bytes), created_at: iso(created_at) };
    });
    return { messages: await Promise.all(skimmed) };
  },
});

/** Gives the start of a message for a person. One about a choice holds JSON for agents, so it is put into words. */
async function gistOf(store: Store, { id, kind }: Message, bytes: number): Promise<string> {
  if (kind !== 'choice_request' && kind !== 'choice_resolved') return store.textStart(id, bytes);
  const choice = await store.read(keys.choice(JSON.parse(await store.text(id)).choice_id));
  if (!choice) return '';
  return preview(kind === 'choice_request' ? `Asks: ${choice.question}` : `Answered: ${answerText(choice)}`, bytes);
}

export const takeNews = operation({
  summary: 'Take the news that a main agent has not been told yet. Any other caller has none',
  route: 'POST /v1/notices/take',
  effect: 'acts',
  access: ANYONE,
  input: z.object({
    sessions: z.array(z.string()).default([]).describe('The sessions that the caller works in'),
    shown: z.array(z.string()).default([]).describe('Jobs whose outcome it is being given anyway'),
    awaited: z.array(z.string()).default([]).describe('Jobs that another of its calls waits for'),
  }),
  output: z.object({ notices: texts }),
  run: async (engine, { agent, subagentId }, args) => ({
    // A subagent shares its session with the main agent, whose notices are not for it.
    notices: agent ? await takeNotices(engine, agent, subagentId ? { ...args, sessions: [] } : args) : [],
  }),
});
