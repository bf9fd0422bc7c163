import { existsSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Environment, expandTilde, forbidden, repositoryOf, SquadError, userHome } from '../base/index.ts';
import { type Scope, scopes } from './scopes.ts';
import type { Budget } from './usage.ts';
import type { RunProfile } from './workflow.ts';

export interface MainAgent {
  id: string;
  cli: string;
  /** The process that serves its connection. It is set only for an agent that is known by nothing else. */
  pid?: number;
}

/**
 * A caller is whoever asks for an operation, as described by the front (CLI, MCP or HTTP) that took the call. It
 * decides where the work happens, with which environment, what may be asked for, and how long a wait may last.
 */
export interface Caller {
  cwd: string;
  env: Environment;
  /** The main agent. Absent for a person or script, whose work belongs to the repository. */
  agent?: MainAgent;
  /** Set when the call comes from inside one of Squad's subagents. */
  subagentId?: string;
  /** The call is a command that the user or their script ran. Its flags may grant more than the config does. */
  isPerson?: boolean;
  /** The caller is a main agent that the user runs in a read-only mode. */
  isReadOnly?: boolean;
  /** The caller is a main agent whose user Squad can ask directly, so it may deny a permission but grant none. */
  leavesPermissionsToUser?: boolean;
  /** The call is a step of a workflow's run, whose directory was checked when it began. It may have a profile. */
  run?: { profile?: RunProfile };
  /** The call is a schedule's, and this is all that its work may spend. */
  allowance?: Budget;
  /** The call came over HTTP, so `env` is the host's stored environment and not the caller's own. */
  hasNoShell?: boolean;
  /** Names the shell that a command runs in. It is worked out only when a question is shown or answered. */
  shell?(): string;
  /** When the call arrived. It may have waited behind other calls of its connection since. */
  sentAt?: number;
  /** Its subagents must know their alias and session from the start, so none of them may begin as a spare. */
  takesNoSpares?: boolean;
  /** It came over HTTP and names no directory. `cwd` is then Squad's home, which is no project. */
  hasNoDirectory?: boolean;
  /** The longest that this caller can be kept waiting. */
  maxWaitMs?: number;
  /** Aborting it ends the caller's wait, but never the work. */
  signal?: AbortSignal;
  /** Called with the jobs that the call has begun to wait for, so that a front can show their progress. */
  onWait?(jobIds: string[]): void;
  /** Called once the call has stored all that it asked for, and from then on only waits. */
  onAccepted?(): void;
}

export function waitOptionsOf(
  { maxWaitMs = Number.POSITIVE_INFINITY, signal, onWait, onAccepted, agent, run }: Caller,
  wantedMs = Number.POSITIVE_INFINITY,
) {
  const watcher = run ? undefined : { isAgent: agent !== undefined };
  return { timeoutMs: Math.min(wantedMs, maxWaitMs), signal, onWait, onAccepted, watcher };
}

export function repositoryScope(directory: string): Scope {
  return scopes.repository(repositoryOf(directory));
}

/** What a listing covers: the caller's repository, unless a session or everything is asked for. */
export function scopeOf(caller: Caller, { session_id, all }: { session_id?: string; all?: boolean }): Scope {
  if (session_id) return scopes.session(session_id);
  return all || caller.hasNoDirectory ? scopes.all : repositoryScope(caller.cwd);
}

export function existingDirectory(caller: Caller, path: string): string {
  const full = resolve(caller.cwd, expandTilde(path, userHome(caller.env)));
  if (!existsSync(full) || !statSync(full).isDirectory()) {
    const cause = existsSync(full) ? 'is not a directory' : 'does not exist';
    throw new SquadError('validation_error', `The working directory ${full} ${cause}.`, 'Create it, or name another.');
  }
  return realpathSync(full);
}

export function refuseSubagent(caller: Caller, action: string): void {
  if (!caller.subagentId) return;
  throw forbidden(
    `A subagent may not ${action}.`,
    'Say in your reply what you need, and whoever gave you the work will decide.',
  );
}

export function refuseReadOnly(caller: Caller, action: string): void {
  if (!caller.isReadOnly) return;
  throw forbidden(
    `You run in a read-only mode, so you may not ${action}.`,
    'Ask the user to let you write, as `--sandbox workspace-write` does for Codex.',
  );
}

/** How long a caller waits, and what it is told meanwhile. */
export interface WaitOptions {
  /** The longest time to wait. Without it, there is no limit. */
  timeoutMs?: number;
  signal?: AbortSignal;
  onWait?(jobIds: string[]): void;
  /** Set if someone is told what the wait finds, so that the user needs no notification of it. */
  watcher?: { isAgent: boolean };
  /** Called as the wait begins. */
  onAccepted?(): void;
}
