import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { locate } from '../../../adapters/process/locate.ts';
import { type Environment, type Home, SquadError } from '../../../engine/base/index.ts';
import { fetchProgram, REDIS } from '../../tools/fetch.ts';

export interface Prompter {
  env: Environment;
  notify(line: string): void;
  /** Asks the person a yes-or-no question. Given only on a terminal. */
  confirm?(question: string): Promise<boolean>;
}

const INSTALL_COMMANDS = {
  brew: 'brew install redis',
  'apt-get': 'sudo apt-get install redis-server',
  dnf: 'sudo dnf install valkey',
  pacman: 'sudo pacman -S valkey',
  zypper: 'sudo zypper install redis',
  apk: 'sudo apk add redis',
};

const fetchedInto = (home: Home) => home.path('redis', 'program');

/** The one used `before` comes first: another may not read the data that it wrote. */
export function presentRedis(home: Home, env: Environment, before?: string): string | undefined {
  return [before, 'redis-server', 'valkey-server', join(fetchedInto(home), REDIS.program)]
    .map((name) => name && locate(name, [env.PATH, ...homebrewDirectories(env)].join(delimiter)))
    .find(Boolean);
}

/** A host that was started from the Dock, like the login service, has a PATH without them. */
function homebrewDirectories({ HOMEBREW_PREFIX }: Environment): string[] {
  if (process.platform !== 'darwin') return [];
  return (HOMEBREW_PREFIX ? [HOMEBREW_PREFIX] : ['/opt/homebrew', '/usr/local']).map((prefix) => join(prefix, 'bin'));
}

/** The server to run privately. */
export async function obtainRedis(home: Home, caller: Prompter, before?: string): Promise<string> {
  const { env, notify, confirm } = caller;
  const find = () => presentRedis(home, env, before);
  const present = find();
  if (present) return present;

  const { program, failures } = await fetchProgram(REDIS, fetchedInto(home), env, notify);
  if (program) return program;

  const command = installCommand(env);
  if (command && (await confirm?.(`Squad keeps its jobs in Redis. Run \`${command}\` now?`))) {
    spawnSync('/bin/sh', ['-c', command], { env, stdio: ['inherit', 2, 2] });
    const installed = find();
    if (installed) return installed;
  }
  const tried = failures.length > 0 ? ` Fetching one failed (${failures.join('; ')}).` : '';
  throw new SquadError(
    'store_unavailable',
    `Squad keeps its jobs in Redis, and neither redis-server nor valkey-server is on the PATH.${tried}`,
    `${command ? `Run \`${command}\`` : 'Install Redis or Valkey'} and try again, or set SQUAD_REDIS_URL.`,
  );
}

function installCommand(env: Environment): string | undefined {
  if (process.platform === 'darwin') return INSTALL_COMMANDS.brew;
  return Object.entries(INSTALL_COMMANDS).find(([manager]) => locate(manager, env.PATH))?.[1];
}
