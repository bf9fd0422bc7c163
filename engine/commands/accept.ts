import { checkRoomForWork, forbidden, newJobId, SquadError } from '../base/index.ts';
import { keptFor, loadConfig, removeSubagentFiles, saveEnvironment } from '../config/index.ts';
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

/** Stores a command job on this host, with the caller's environment less its credentials. */
export async function acceptCommand(engine: Engine, caller: Caller, request: CommandRequest): Promise<Job> {
  const { home, host } = engine;
  const { command, rerun, profile: level, idempotency_key, retry_of } = request;
  checkRoomForWork(home);
  if (level === 'full' && !caller.isPerson) {
    const hint = 'Leave the profile out, or call the library in a process of your own.';
    throw forbidden('Only the user can run a command outside the sandbox.', hint);
  }
  const named = request.session_id ? await findSession(engine, caller, request.session_id) : undefined;
  const cwd = existingDirectory(caller, request.cwd ?? named?.cwd ?? '.');
  if (level === 'workspace') checkDirectory(home, caller, cwd, undefined);
  const { config, notices } = loadConfig(home, cwd, caller.env);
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
  const job = await engine.transact((tx) =>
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
  if (job.id !== id) removeSubagentFiles(home, id);
  return job;
}
