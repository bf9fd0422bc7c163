import { z } from 'zod';
import { checkRoomForWork, forbidden } from '../base/index.ts';
import { allowsCommands, keptFor, loadConfig } from '../config/index.ts';
import {
  addToSession,
  type Engine,
  findOrStartSession,
  findSession,
  type JobRequest,
  newJob,
  onceForKey,
  storeJob,
  type Transaction,
  withOwnEnvironment,
} from '../core/index.ts';
import {
  type Caller,
  type CommandJob,
  existingDirectory,
  type Job,
  jobSettingsOf,
  repositoryScope,
  type Session,
  scopes,
} from '../model/index.ts';
import { kindQueueName } from '../store/index.ts';
import { checkDirectory } from '../turns/index.ts';

/** The longest command. The system takes an argument of at most 128 KiB, and a character may have three bytes. */
const MAX_COMMAND_CHARS = 40_000;

export const commandText = z
  .string()
  .trim()
  .min(1)
  .max(MAX_COMMAND_CHARS)
  .refine((text) => !text.includes('\0'), 'must not have a null character');

/** A shell command as it is asked for. */
interface CommandRequest extends Pick<CommandJob, 'command' | 'rerun'> {
  cwd?: string;
  session_id?: string;
  profile: CommandJob['level'];
  hard_timeout_ms?: number;
  idempotency_key?: string;
  retry_of?: string;
}

const HELD_BACK = 'It runs at readonly, since no profile in the config lets a CLI run commands unasked.';

/** Stores a command job on this host, with the caller's environment less its credentials. */
export async function acceptCommand(engine: Engine, caller: Caller, request: CommandRequest): Promise<Job> {
  const { home } = engine;
  const { command, rerun, profile, idempotency_key, retry_of } = request;
  checkRoomForWork(home);
  if (profile === 'full' && !caller.isPerson) {
    const hint = 'Run it at the profile workspace, or call the library in a process of your own.';
    throw forbidden('Only the user can run a command outside the sandbox.', hint);
  }
  const named = request.session_id ? await findSession(engine, caller, request.session_id) : undefined;
  const cwd = existingDirectory(caller, request.cwd ?? named?.cwd ?? '.');
  const { config, notices: ofConfig } = loadConfig(home, cwd, caller.env);
  const isHeldBack = profile === 'workspace' && !caller.isPerson && !allowsCommands(config);
  const level: CommandJob['level'] = isHeldBack ? 'readonly' : profile;
  const notices = isHeldBack ? [...ofConfig, HELD_BACK] : ofConfig;
  if (level === 'workspace') checkDirectory(home, caller, cwd, undefined);
  const { timeout_ms } = jobSettingsOf(config, request.hard_timeout_ms);
  const session = named ?? (await findOrStartSession(engine, caller));
  const order = { command, cwd, level, rerun, retry_of, about: command, notices, timeout_ms };
  return withOwnEnvironment(home, keptFor(caller, config, cwd, []), (id) =>
    engine.transact((tx) =>
      onceForKey(tx, caller, idempotency_key, ['command', command, cwd, level], () =>
        storeCommand(tx, id, session, order),
      ),
    ),
  );
}

/** Stores a command whose level and directory have been checked. Its environment must be saved under `id`. */
export async function storeCommand(
  tx: Transaction,
  id: string,
  session: Pick<Session, 'id' | 'scopes'>,
  order: Pick<CommandJob, 'command' | 'cwd' | 'level' | 'rerun' | 'retry_of'> &
    Omit<JobRequest, 'settings'> & { timeout_ms: number },
): Promise<CommandJob> {
  const { command, cwd, level, rerun, retry_of, timeout_ms } = order;
  const { host } = tx.engine;
  await addToSession(tx, session.id, id);
  const place = {
    session_id: session.id,
    host,
    queue: kindQueueName(host, 'command'),
    scopes: [...new Set([...session.scopes, scopes.session(session.id), repositoryScope(cwd)])],
  };
  const base = newJob(tx, place, { ...order, settings: { timeout_ms, attempts: 1 } });
  const job: CommandJob = { ...base, id, kind: 'command', command, cwd, level, rerun, runs: 0, retry_of };
  storeJob(tx, job);
  return job;
}
