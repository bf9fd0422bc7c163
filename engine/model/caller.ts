import { existsSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Environment, expandTilde, forbidden, repositoryOf, SquadError, userHome } from '../base/index.ts';
import { type Scope, scopes } from './scopes.ts';

export interface MainAgent {
  id: string;
  cli: string;
  /** Set where it is known only by its connection, which ends with this process. */
  pid?: number;
}

/**
 * Who asks for an operation, as its front knows that. It decides where the work happens, which environment it gets,
 * what may be asked for, and how long a wait may last.
 */
export interface Caller {
  cwd: string;
  env: Environment;
  /** The main agent. Absent for a person or script, whose work belongs to the repository. */
  agent?: MainAgent;
  /** Set when the call comes from inside one of Squad's subagents. */
  subagentId?: string;
  /** It is a command that the user, or a script of theirs, has run. Its flags may grant more than the config does. */
  isPerson?: boolean;
  /** It is a main agent that the user runs in a mode that may change nothing. */
  isReadOnly?: boolean;
  /** It came over HTTP, so `env` is the host's stored environment and not its own. */
  hasNoShell?: boolean;
  /** Names the shell that a command runs in. It is worked out only when a question is shown or answered. */
  shell?(): string;
  /** When the call arrived, where it may have waited behind others of its connection since. */
  sentAt?: number;
  /** Its subagents must know their alias and session from the start, so none of them may begin as a spare. */
  takesNoSpares?: boolean;
  /** It came over HTTP and names no directory. `cwd` is then Squad's home, which is no project. */
  hasNoDirectory?: boolean;
  /** The longest that this caller can be kept waiting. */
  maxWaitMs?: number;
  /** Ends a wait, never the work. */
  signal?: AbortSignal;
  /** Told which jobs the call has begun to wait for, so that a front can show their progress. */
  onWait?(jobIds: string[]): void;
  /** Told when the call has stored all that it asked for, and from now on only waits. */
  onAccepted?(): void;
}

export function waitOptionsOf(
  { maxWaitMs = Number.POSITIVE_INFINITY, signal, onWait, onAccepted }: Caller,
  wantedMs = Number.POSITIVE_INFINITY,
) {
  return { timeoutMs: Math.min(wantedMs, maxWaitMs), signal, onWait, onAccepted };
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
  /** Without it, there is no limit. */
  timeoutMs?: number;
  signal?: AbortSignal;
  onWait?(jobIds: string[]): void;
  /** Called as the wait begins. */
  onAccepted?(): void;
}
