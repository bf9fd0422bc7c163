import { checkRoomForWork, forbidden, newJobId, SquadError } from '../base/index.ts';
import { allowsCommands, keptFor, loadConfig, removeSubagentFiles, saveEnvironment } from '../config/index.ts';
import { type Engine, findOrStartSession, findSession, newJob, onceForKey, storeJob } from '../core/index.ts';
import {
  type Caller,
  type CommandJob,
  existingDirectory,
  type Job,
  jobSettingsOf,
  repositoryScope,
  scopes,
} from '../model/index.ts';
import { keys, kindQueueName } from '../store/index.ts';
import { checkDirectory } from '../turns/index.ts';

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
  const { home, host } = engine;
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
  const level = isHeldBack ? 'readonly' : profile;
  const notices = isHeldBack ? [...ofConfig, HELD_BACK] : ofConfig;
  if (level === 'workspace') checkDirectory(home, caller, cwd, undefined);
  const { timeout_ms } = jobSettingsOf(config, request.hard_timeout_ms);
  const session = named ?? (await findOrStartSession(engine, caller));
  const place = {
    session_id: session.id,
    host,
    queue: kindQueueName(host, 'command'),
    scopes: [...new Set([...session.scopes, scopes.session(session.id), repositoryScope(cwd)])],
  };

  // The environment is a file under the job's id, so it is written before the record.
  const id = newJobId();
  saveEnvironment(home, id, keptFor(caller, config, cwd, []));
  const storing = engine.transact((tx) =>
    onceForKey(tx, caller, idempotency_key, ['command', command, cwd, level], async () => {
      if (!(await tx.read(keys.session(session.id))))
        throw new SquadError('session_not_found', `The session ${session.id} was pruned just now.`, 'Try again.');
      tx.write(keys.newestInSession(session.id), id);
      const base = newJob(tx, place, { about: command, settings: { timeout_ms, attempts: 1 }, notices });
      const job: CommandJob = { ...base, id, kind: 'command', command, cwd, level, rerun, runs: 0, retry_of };
      storeJob(tx, job);
      return job;
    }),
  );
  const job = await storing.catch((error) => {
    // After any other error the job may have been stored, and needs the file.
    if (error instanceof SquadError && error.code !== 'store_unavailable') removeSubagentFiles(home, id);
    throw error;
  });
  if (job.id !== id) removeSubagentFiles(home, id);
  return job;
}
