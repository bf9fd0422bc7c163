/** Finds the services of docker-compose.yml by their label, and reads their secrets through Docker. */

import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { locate } from '../../../adapters/process/locate.ts';
import {
  type Environment,
  type Home,
  messageOf,
  readOwnJson,
  SquadError,
  writePrivateFile,
} from '../../../engine/base/index.ts';
import type { RedisAddress } from '../../../engine/store/index.ts';
import { runTool } from '../../tools/run-tool.ts';

const DOCKER_TIMEOUT_MS = 5000;
/** Asking Docker costs more than a whole command otherwise does. */
const SIGHTING_LASTS_MS = 60_000;

/** `docker compose up -d` returns before the board has made its token. */
const SECRET_TRIES = 20;
const SECRET_RETRY_MS = 250;

const SERVICES = {
  redis: { port: 6379, secret: '/secrets/redis-password' },
  board: { port: 28772, secret: '/home/node/.squad/token' },
};
type Service = keyof typeof SERVICES;

function docker(env: Environment, ...args: string[]): Promise<string> {
  const program = locate('docker', env.PATH);
  if (!program) return Promise.reject(new Error('docker is not on the PATH'));
  return runTool(program, args, { env, timeout: DOCKER_TIMEOUT_MS });
}

/** No Docker, or no engine, means that it is not running. */
async function findContainer(env: Environment, service: Service): Promise<string | undefined> {
  const ids = await docker(env, 'ps', '--quiet', '--filter', `label=squad.service=${service}`).catch(() => '');
  return ids.split('\n')[0] || undefined;
}

/** Where a running service listens on this host, and the secret that it made at its first start. */
export async function composeService(
  env: Environment,
  service: Service,
): Promise<{ endpoint: string; secret: string } | undefined> {
  const container = await findContainer(env, service);
  if (!container) return undefined;
  try {
    const [published, secret] = await Promise.all([
      docker(env, 'port', container, `${SERVICES[service].port}/tcp`),
      readSecret(env, container, SERVICES[service].secret),
    ]);
    return { endpoint: `127.0.0.1:${/:(\d+)$/m.exec(published)?.[1]}`, secret };
  } catch (error) {
    throw new SquadError(
      'store_unavailable',
      `The compose service "${service}" is running, but its address or secret cannot be read: ${messageOf(error)}`,
      `Try again once it has started; \`docker compose logs ${service}\` shows how far it is.`,
    );
  }
}

async function readSecret(env: Environment, container: string, file: string): Promise<string> {
  for (let tries = 1; ; tries++) {
    try {
      return await docker(env, 'exec', container, 'cat', file);
    } catch (error) {
      if (tries >= SECRET_TRIES || !messageOf(error).includes('No such file')) throw error;
      await sleep(SECRET_RETRY_MS);
    }
  }
}

export const COMPOSE_HINT =
  "Start Docker if it is stopped, and run `docker compose up -d` in Squad's checkout. " +
  'To do without it, run `squad up --store private`; the records stay behind.';

/** The refusal for a compose Redis that was not found, with what Docker said if it could not be asked. */
export async function composeNotRunning(env: Environment): Promise<SquadError> {
  const trouble = await docker(env, 'ps', '--quiet').then(() => undefined, messageOf);
  const cause = trouble ? `, or Docker cannot be asked: ${trouble}` : '.';
  return new SquadError('store_unavailable', `The compose Redis is not running${cause}`, COMPOSE_HINT);
}

export async function composeAddress(env: Environment): Promise<RedisAddress | undefined> {
  const redis = await composeService(env, 'redis');
  return redis && `redis://:${encodeURIComponent(redis.secret)}@${redis.endpoint}`;
}

/** The notice for a home on another store while the compose Redis runs. `fresh` ignores a recent sighting. */
export async function unusedComposeNotice(home: Home, env: Environment, fresh: boolean): Promise<string | undefined> {
  if (!locate('docker', env.PATH)) return undefined;
  const file = home.path('compose-sighting.json');
  const age = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (fresh || age > SIGHTING_LASTS_MS) writePrivateFile(file, String(Boolean(await findContainer(env, 'redis'))));
  if (!readOwnJson<boolean>(file)) return undefined;
  return 'The compose Redis is running, but Squad uses another store. `squad up --store compose` switches to it.';
}
