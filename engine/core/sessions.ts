import { z } from 'zod';
import { preview } from '../../adapters/text/text.ts';
import { newId, OWNER_VARIABLE, repositoryOf, SquadError, stepTo } from '../base/index.ts';
import { type Caller, repositoryScope, type Scope, type Session, scopes } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine, Transaction } from './engine.ts';
import { appendMessage } from './timeline.ts';

const KNOWN_OWNERS = ['codex', 'opencode', 'antigravity', 'claude', 'kimi', 'cursor', 'zcode'];

export const sessionId = z.string().optional().describe('Default: your latest session');

type Beginning = { cwd: string; task: string; owner_cli?: string };

/** Stores a new session, and makes it the caller's latest. */
export function createSession(tx: Transaction, engine: Engine, caller: Caller, beginning: Beginning): Session {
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

/** Notes that something is added to a session, so that pruning keeps it. Refuses if pruning has just taken it. */
export async function addToSession(tx: Transaction, sessionId: string, id: string): Promise<void> {
  if (!(await tx.read(keys.session(sessionId))))
    throw new SquadError('session_not_found', `The session ${sessionId} was pruned just now.`, 'Try again.');
  tx.write(keys.newestInSession(sessionId), id);
}

function ownerName(given: string): string {
  const name = given.toLowerCase().replace(/^agy$/, 'antigravity');
  return KNOWN_OWNERS.find((known) => name.includes(known)) ?? name.replace(/[^a-z0-9]+/g, '-');
}

export function touchSession(tx: Transaction, id: string, listedIn: Scope[]): void {
  for (const scope of listedIn) if (scope !== scopes.session(id)) tx.index(keys.sessions(scope), id);
}

function latestSessionKey(engine: Engine, caller: Caller) {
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
      `Leave the session out to use your latest, or see ${stepTo('sessions.list', { all: true })}.`,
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
