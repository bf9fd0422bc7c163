import { isAbsolute } from 'node:path';
import { z } from 'zod';
import { checkNotFull, parseArguments, SquadError, shown, stepTo } from '../base/index.ts';
import { type Engine, findSession } from '../core/index.ts';
import { type Caller, existingDirectory } from '../model/index.ts';
import { explainStoreError } from '../store/index.ts';
import type { Operation } from './definition/operation.ts';
import { OPERATIONS, type OperationName } from './registry.ts';

/** Runs one operation for one caller. Every front's call comes through here. */
export async function invoke(engine: Engine, from: Caller, name: OperationName, raw: unknown): Promise<unknown> {
  const operation: Operation = OPERATIONS[name];
  try {
    // The private Redis exits at each write to a full disk, and would keep this call waiting.
    if (engine.store.isPrivate) checkNotFull(engine.home);
    const input = from.hasNoDirectory ? inputOverHttp(operation) : operation.input;
    // A person who types an empty list, as in `--fallback ''`, means it. A model's empty value is a placeholder.
    const args = parseArguments(input, raw, !from.isPerson);
    const caller = from.hasNoDirectory ? await placeCaller(engine, from, args, operation) : from;
    if (!('cwd' in operation.input.shape)) delete args.cwd;
    const allowed = operation.effect === 'reads' ? engine.forReading() : engine;
    await operation.access.check(allowed, caller, args);
    return await operation.run(allowed, caller, args);
  } catch (error) {
    throw explainStoreError(engine.store, error);
  }
}

/** Gives an operation's input with `cwd` added, since a request over HTTP has no directory of its own. */
export function inputOverHttp({ input }: Operation): z.ZodObject {
  return input.extend({ cwd: z.string().trim().min(1).optional().describe(DIRECTORY) });
}

export const DIRECTORY =
  'The directory that the request is about. Without a session, it is an absolute path on this host';

interface Whereabouts {
  session_id?: string;
  cwd?: string;
  host?: string;
}

/** Gives an HTTP caller its directory: its session's, or else `cwd`. It is never the server's own. */
async function placeCaller(
  engine: Engine,
  caller: Caller,
  { session_id, cwd, host }: Whereabouts,
  { needsDirectory }: Operation,
): Promise<Caller> {
  const refusal = (message: string, hint: string) => new SquadError('validation_error', message, hint);
  const session = session_id && (await findSession(engine, caller, session_id));
  if (session) return { ...caller, cwd: session.cwd, hasNoDirectory: false };
  if (host !== undefined && host !== engine.host)
    throw refusal(
      'Work on another host needs a session on this one.',
      `Start one with ${stepTo('sessions.start')}, and give its session_id.`,
    );
  if (cwd === undefined && !needsDirectory) return caller;
  if (cwd === undefined)
    throw refusal('The request names no directory to work in.', 'Give cwd as an absolute path, or a session_id.');
  if (!isAbsolute(cwd) && !/^~(\/|$)/.test(cwd))
    throw refusal(
      `The directory ${shown(cwd)} is relative, and there is no session for it to start from.`,
      'Give cwd as an absolute path.',
    );
  return { ...caller, cwd: existingDirectory(caller, cwd), hasNoDirectory: false };
}
