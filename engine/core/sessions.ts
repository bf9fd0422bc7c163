import { z } from 'zod';
import { preview } from '../../adapters/text/text.ts';
import { operation } from '../api/operation.ts';
import { OWNER_VARIABLE } from '../base/agent-squad.ts';
import { SquadError } from '../base/errors.ts';
import { iso, newId } from '../base/ids.ts';
import { checkSize, MAX_PROMPT_CHARS } from '../base/limits.ts';
import { repositoryOf } from '../base/repository.ts';
import { type Caller, existingDirectory, refuseSubagent, repositoryScope, scopeOf } from '../model/caller.ts';
import { type Scope, scopes } from '../model/scopes.ts';
import type { Session } from '../model/session.ts';
import { keys } from '../store/keys.ts';
import { sessionUsage } from './budget.ts';
import type { Engine, Transaction } from './engine.ts';
import { appendMessage } from './timeline.ts';

const KNOWN_OWNERS = ['codex', 'opencode', 'antigravity', 'claude', 'kimi', 'cursor', 'zcode'];

export const sessionId = z.string().optional().describe('Default: your latest session');

export const startSession = operation(
  z.object({
    cwd: z.string().default('.'),
    task: z.string().default('').describe('What the session is for'),
    owner_cli: z.string().max(64).optional(),
    owner_native_session_id: z.string().optional(),
  }),
  async (engine, caller, { cwd, task, owner_cli }) => {
    // It would become the latest session of whoever works in that repository.
    refuseSubagent(caller, 'start a session');
    checkSize('task', task, MAX_PROMPT_CHARS);
    const directory = existingDirectory(caller, cwd);
    const session = await engine.transact(async (tx) =>
      createSession(tx, engine, caller, { cwd: directory, task, owner_cli }),
    );
    return { session_id: session.id };
  },
);

type Beginning = { cwd: string; task: string; owner_cli?: string };

/** It becomes the caller's latest. */
function createSession(tx: Transaction, engine: Engine, caller: Caller, beginning: Beginning): Session {
  const session = storeSession(tx, caller, beginning);
  session.owner_key = latestSessionKey(engine, caller);
  tx.write<string>(session.owner_key, session.id);
  return session;
}

export function storeSession(tx: Transaction, caller: Caller, { cwd, task, owner_cli }: Beginning): Session {
  const session: Session = {
    id: newId('sess'),
    task: preview(task),
    cwd,
    owner_cli: ownerName(owner_cli || caller.env[OWNER_VARIABLE] || caller.agent?.cli || 'main'),
    scopes: [...new Set([scopes.all, repositoryScope(cwd), repositoryScope(caller.cwd)])],
    created_at: tx.now,
  };
  tx.write(keys.session(session.id), session);
  touchSession(tx, session.id, session.scopes);
  tx.emit({ type: 'session', session_id: session.id });
  if (task) appendMessage(tx, { session_id: session.id, kind: 'user_task', from: 'main', to: null }, task);
  return session;
}

function ownerName(given: string): string {
  const name = given.toLowerCase().replace(/^agy$/, 'antigravity');
  return KNOWN_OWNERS.find((known) => name.includes(known)) ?? name.replace(/[^a-z0-9]+/g, '-');
}

export function touchSession(tx: Transaction, id: string, listedIn: Scope[]): void {
  for (const scope of listedIn) if (scope !== scopes.session(id)) tx.index(keys.sessions(scope), id);
}

export function latestSessionKey(engine: Engine, caller: Caller) {
  return keys.latestSession(caller.agent?.id ?? `${engine.host} ${repositoryOf(caller.cwd)}`);
}

/** The session that is named, else the calling subagent's, else the caller's latest if it has one. */
export async function findSession(engine: Engine, caller: Caller, id?: string): Promise<Session | undefined> {
  if (id) {
    const session = await engine.store.read(keys.session(id));
    if (session) return session;
    throw new SquadError(
      'session_not_found',
      `There is no session ${id}.`,
      'Leave the session out to use your latest, or see `squad sessions ls --all`.',
    );
  }
  const own = caller.subagentId ? await engine.store.read(keys.subagent(caller.subagentId)) : undefined;
  const latest = own?.session_id ?? (await engine.store.read(latestSessionKey(engine, caller)));
  return latest ? engine.store.read(keys.session(latest)) : undefined;
}

export async function findOrStartSession(engine: Engine, caller: Caller, id?: string): Promise<Session> {
  const found = await findSession(engine, caller, id);
  if (found) return found;
  return engine.transact(async (tx) => {
    const latest = await tx.read(latestSessionKey(engine, caller));
    const started = latest && (await tx.read(keys.session(latest)));
    return (
      started ||
      createSession(tx, engine, caller, { cwd: caller.agent ? caller.cwd : repositoryOf(caller.cwd), task: '' })
    );
  });
}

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
    updated_at: iso(Number(active ?? session.created_at)),
  };
}

export const listing = {
  session_id: z.string().optional(),
  all: z.boolean().optional(),
  limit: z.int().positive().default(50),
};

export const listSessions = operation(
  z.object({ all: listing.all, limit: listing.limit }),
  async (engine, caller, { all, limit }) => {
    const sessions = await engine.store.newest(keys.sessions(scopeOf(caller, { all })), keys.session, { limit });
    return Promise.all(sessions.map((session) => describeSession(engine, session)));
  },
);
