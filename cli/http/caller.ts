/** A request has no directory or environment of its own, and never gets the server's. */
import { isAbsolute } from 'node:path';
import { SquadError } from '../../engine/base/errors.ts';
import { shown } from '../../engine/base/input/lenient.ts';
import { readCallerEnvironment } from '../../engine/config/environments/files.ts';
import type { Engine } from '../../engine/core/engine.ts';
import { findSession } from '../../engine/core/sessions.ts';
import { type Caller, existingDirectory } from '../../engine/model/caller.ts';

export interface Whereabouts {
  session_id?: string;
  cwd?: string;
  host?: string;
}

/** It stands in its session's directory, else in `cwd`. With neither it stands in Squad's home, which is no project. */
export async function callerOf(
  engine: Engine,
  { session_id, cwd, host }: Whereabouts,
  signal: AbortSignal,
): Promise<Caller> {
  const env = readCallerEnvironment(engine.home);
  if (!env) throw new SquadError('config_invalid', "This host's environment is not stored.", 'Run `squad up`.');
  const caller = { cwd: engine.home.root, env, signal, hasNoShell: true };
  const session = session_id && (await findSession(engine, caller, session_id));
  if (session) return { ...caller, cwd: session.cwd };
  if (host !== undefined && host !== engine.host) {
    const hint = 'Start one with POST /v1/sessions, and give its session_id.';
    throw new SquadError('validation_error', 'Work on another host needs a session on this one.', hint);
  }
  if (cwd === undefined) return caller;
  if (!isAbsolute(cwd) && !/^~(\/|$)/.test(cwd)) {
    const message = `The directory ${shown(cwd)} is relative, and there is no session for it to start from.`;
    throw new SquadError('validation_error', message, 'Give cwd as an absolute path.');
  }
  return { ...caller, cwd: existingDirectory(caller, cwd) };
}
