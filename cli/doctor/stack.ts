/** Redis and the workers. Nothing is started to look at them. */

import { existsSync } from 'node:fs';
import type { RedisAddress } from '../../client/engine.ts';
import { examineServer } from '../../client/store-checks.ts';
import type { Environment, Home } from '../../engine/base/index.ts';
import type { Config } from '../../engine/config/index.ts';
import { refuseSilentSwitch } from '../../workers/stack/choose-store.ts';
import { presentRedis } from '../../workers/stack/redis/program.ts';
import { addressOf, readStore, type StoreMode } from '../../workers/stack/store-record.ts';
import { readStatus, type Status } from '../stack/status.ts';
import { clock, counted } from '../terminal/format.ts';
import { about, type Finding } from './finding.ts';
import { examineReceivers } from './notify.ts';

const redis = about('redis');
const workers = about('workers');

export async function examineStack(home: Home, env: Environment, config: Config): Promise<Finding[]> {
  try {
    const status = await readStatus(home);
    const store = await examineStore(home, env, config, status.running).catch(redis.refusal);
    return [store, ...examineWorkers(status), ...examineReceivers(home, config, status.failing_receivers)];
  } catch (error) {
    return [redis.refusal(error)];
  }
}

async function examineStore(home: Home, env: Environment, config: Config, running: boolean): Promise<Finding> {
  const store = existsSync(home.root) ? readStore(home) : undefined;
  refuseSilentSwitch(store, config.redis.url);
  if (store && (running || store.mode !== 'private')) return serverFinding(addressOf(home, store), store.mode, config);
  if (!store && config.redis.url) return serverFinding(config.redis.url, 'url', config);
  const program = presentRedis(home, env, store?.mode === 'private' ? store.program : undefined);
  if (program) return redis.ok(`Not running. Squad can start a private one with ${program}.`);
  return redis.note('There is no Redis here yet.', 'Run `squad up`, which fetches one or says how to install it.');
}

async function serverFinding(address: RedisAddress, mode: StoreMode, config: Config): Promise<Finding> {
  const { name: server, gaps } = await examineServer(address, mode, config.redis.allow_volatile);
  if (!gaps) return redis.ok(`${server} syncs every write to disk, and evicts nothing.`);
  const { found, wanted } = gaps;
  return redis.warning(
    `${server} may lose accepted jobs: ${found}.`,
    `Set ${wanted} in its configuration, or run \`squad up --store private\`.`,
  );
}

function examineWorkers({ running, error, host, paused, ...status }: Status): Finding[] {
  if (error) return [workers.problem(error.message, error.hint)];
  const here = status.workers.filter((worker) => worker.host === host).length;
  if (here === 0 && !running) return [workers.ok('Not running. They start with the first command that needs them.')];
  return [
    here > 0
      ? workers.ok(`${counted(here, 'worker')} on ${host}.`)
      : workers.problem('No worker runs, so jobs wait.', `Run \`squad up --workers 1\`, and see ${status.home}/logs.`),
    ...paused.map(({ cli, until, cause }) =>
      about(cli).note(`It is paused${until ? ` until ${clock(until)}` : ''}: ${cause}`),
    ),
  ];
}
