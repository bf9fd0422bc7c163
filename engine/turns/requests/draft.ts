/** Checks a request for a subagent, and works out all that it will be. */

import { isAbsolute, join } from 'node:path';
import { checkRoomForWork, newId, SquadError } from '../../base/index.ts';
import { type Config, type KeptEnvironment, keptFor, loadConfig, withheldNotices } from '../../config/index.ts';
import { delegatingParent, type Engine, findOrStartSession, findSession, senderOf } from '../../core/index.ts';
import {
  type Caller,
  existingDirectory,
  newWorktree,
  repositoryScope,
  type Session,
  type Snapshot,
  type Subagent,
  type SubagentSpec,
  scopes,
} from '../../model/index.ts';
import { checkHost, keys } from '../../store/index.ts';
import { guardOf } from '../subagents/context-guard.ts';
import { checkDirectory } from '../subagents/directory.ts';
import { environmentOf } from '../subagents/follow-up.ts';
import { newSubagent, resolveSpec } from '../subagents/spec.ts';
import { isWriter } from '../subagents/writers.ts';
import { authorToReview } from '../worktrees/review-author.ts';
import { snapshotNotices, takeSnapshot } from '../worktrees/snapshot.ts';
import type { SubagentOptions } from './create.ts';

/**
 * A request for a subagent that has passed every check which needs no transaction. Nothing has been written for it yet.
 * `createSubagents` turns it into a `Draft`, and stores that.
 */
export interface CheckedRequest {
  options: SubagentOptions;
  spec: SubagentSpec;
  place: Pick<Subagent, 'host' | 'cwd' | 'guard' | 'ancestors'>;
  /** The session that it names or inherits. Absent for the caller's latest, which may have yet to be started. */
  sessionId?: string;
  /** What its worktree starts from, if it gets one. */
  snapshot?: Snapshot;
  config: Config;
  /** The environment to save for it. Absent if it runs on another host, which has its own. */
  env?: KeptEnvironment;
  notices: string[];
}

/** A subagent with its id, session and alias, not yet stored. */
export interface Draft extends Pick<CheckedRequest, 'config' | 'env' | 'notices'> {
  subagent: Subagent;
  /** The prompt from its agent's definition. */
  roleText?: string;
}

/** Snapshots by directory and base, kept so that the worktrees of one batch all start from the same moment. */
export type Snapshots = Map<string, Snapshot>;

export async function checkRequest(
  engine: Engine,
  caller: Caller,
  options: SubagentOptions,
  snapshots: Snapshots = new Map(),
  isolatesWriter = false,
): Promise<CheckedRequest> {
  checkRoomForWork(engine.home);
  const parent = await delegatingParent(engine, caller);
  const host = options.host ?? engine.host;
  const isLocal = host === engine.host;
  if (!isLocal) await checkHost(engine.store, host);
  // A child spends its parent's budget, so it cannot be put in another session.
  const sessionId = parent?.session_id ?? options.session_id;
  const session = await findSession(engine, caller, sessionId);
  const usualCwd = session && !parent && (caller.agent || options.session_id) ? session.cwd : '.';
  const author = await authorToReview(engine, caller, options);
  const cwd = isLocal
    ? existingDirectory(caller, author?.worktree.path ?? options.cwd ?? usualCwd)
    : remoteDirectory(host, options.cwd);
  // A reviewer's config comes from the author's source checkout: the work must not choose its role or settings.
  const localCwd = author?.worktree.source ?? (isLocal ? cwd : caller.cwd);

  const callerEnv = environmentOf(engine.home, caller);
  const { config, notices } = loadConfig(engine.home, localCwd, callerEnv);
  const { reasoning_effort: effort, permission_profile: profile } = options;
  const granted = caller.isPerson ? profile : undefined;
  const around = {
    config,
    cwd: localCwd,
    env: callerEnv,
    otherHost: isLocal ? undefined : host,
    parent,
    notices,
    granted,
  };
  const spec = await resolveSpec(engine, caller, around, {
    ...options,
    agent: options.agent ?? (author && 'reviewer'),
    effort,
    profile,
  });
  if (author) Object.assign(spec, { agent: spec.agent && { ...spec.agent, diff: true }, needsWorktree: false });
  if (isLocal && spec.setup.level === 'workspace') checkDirectory(engine.home, caller, cwd, parent);
  const { guard, problems } = guardOf(engine.home, callerEnv, config, isLocal);
  const env = keptFor({ env: callerEnv, hasNoShell: caller.hasNoShell }, config, localCwd, [spec]);
  // A caller over HTTP gets no such notices: it never meant to pass on the keys in the host's stored environment.
  // Nor does a workflow's step, since its run has said that once for all.
  if (isLocal && !caller.hasNoShell && !caller.run)
    notices.push(...withheldNotices(callerEnv, config, env, [spec.setup.cli]));
  let snapshot: Snapshot | undefined;
  if (
    options.worktree ||
    options.base !== undefined ||
    spec.needsWorktree ||
    (isolatesWriter && isWriter(spec.setup))
  ) {
    if (!isLocal)
      throw new SquadError(
        'validation_error',
        `Squad cannot make a worktree on ${host} from here.`,
        'Run the command there, or leave worktree out.',
      );
    const key = JSON.stringify([cwd, options.base]);
    snapshot = snapshots.get(key) ?? (await takeSnapshot(engine, cwd, env.shared, config, options.base));
    notices.push(...snapshotNotices(snapshot));
    snapshots.set(key, snapshot);
  }
  return {
    options,
    spec,
    place: { host, cwd, guard, ancestors: parent ? [...parent.ancestors, parent.id] : [] },
    sessionId,
    snapshot,
    config,
    env: isLocal ? env : undefined,
    notices: [...notices, ...problems],
  };
}

/** Gives each request its session, and an alias that none of the others has asked for. */
export async function draftSubagents(engine: Engine, caller: Caller, requests: CheckedRequest[]): Promise<Draft[]> {
  const asked = new Set(requests.map(({ options }) => options.alias));
  // Each session is looked up once, so a batch stays together even if its caller starts another session meanwhile.
  const sessions = new Map<string | undefined, Session>();
  const drafts: Draft[] = [];
  for (const { options, spec, place, sessionId, snapshot, config, env, notices } of requests) {
    const session = sessions.get(sessionId) ?? (await findOrStartSession(engine, caller, sessionId));
    sessions.set(sessionId, session);
    const stem = spec.agent?.name.slice(0, 50) ?? spec.setup.cli;
    const ownScopes = place.host === engine.host ? [repositoryScope(place.cwd)] : [];
    const subagent = newSubagent(spec, {
      ...place,
      id: newId('sub'),
      session_id: session.id,
      alias: options.alias ?? (await freeAlias(engine, session.id, stem, asked)),
      role: options.role ?? '',
      scopes: [...new Set([...session.scopes, scopes.session(session.id), ...ownScopes])],
    });
    subagent.spawner = senderOf(engine, caller);
    if (snapshot) {
      subagent.worktree = newWorktree(engine.home, snapshot, config.worktree, subagent);
      subagent.cwd = join(subagent.worktree.path, snapshot.prefix);
    }
    drafts.push({ subagent, config, roleText: spec.roleText, env, notices });
  }
  return drafts;
}

function remoteDirectory(host: string, cwd: string | undefined): string {
  if (cwd && isAbsolute(cwd)) return cwd;
  throw new SquadError(
    'validation_error',
    `A subagent on ${host} needs a directory there.`,
    'Give cwd as an absolute path on that host.',
  );
}

async function freeAlias({ store }: Engine, session: string, stem: string, asked: Set<unknown>): Promise<string> {
  for (;;) {
    const alias = `${stem}-${await store.nextNumber(keys.aliasCounters(session), stem)}`;
    if (!asked.has(alias) && !(await store.read(keys.alias(session, alias)))) return alias;
  }
}
