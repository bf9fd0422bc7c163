import { expect, onTestFinished, test } from 'vitest';
import { ownSquad } from '../support/fixtures.js';
import { startRedis } from '../support/redis.js';
import { refusal } from '../support/work.js';
import { call, scratchStack } from './fixture.js';

const SYNCED = ['--appendonly', 'yes', '--appendfsync', 'always'];
const NO_CONFIG = ['--rename-command', 'CONFIG', ''];

async function redisWith(settings) {
  const redis = await startRedis({ settings });
  onTestFinished(redis.stop);
  return redis.url;
}

test.for([
  ["Redis's defaults", [], 'appendonly is no', '`appendonly yes`'],
  ['a sync once a second', ['--appendonly', 'yes'], 'appendfsync is everysec', '`appendfsync always`'],
  ['eviction', [...SYNCED, '--maxmemory-policy', 'allkeys-lru'], 'allkeys-lru', '`maxmemory-policy noeviction`'],
  ['no journal, which only INFO tells', NO_CONFIG, 'appendonly is no', 'redis.allow_volatile'],
  ['cluster mode', [...SYNCED, '--cluster-enabled', 'yes'], 'is a cluster', 'a single Redis'],
])('a Redis with %s is refused with the fix, and is not recorded', async ([, settings, cause, fix]) => {
  const stack = scratchStack();
  await expect(stack.up({ env: { SQUAD_REDIS_URL: await redisWith(settings) } })).rejects.toMatchObject({
    ...refusal('store_unavailable', cause),
    hint: expect.stringContaining(fix),
  });
  expect((await stack.up({ workers: 0 })).mode).toBe('private');
});

test('a Redis that does not tell how it syncs is taken', async () => {
  const store = await redisWith(['--appendonly', 'yes', ...NO_CONFIG]);
  expect((await scratchStack().up({ store, workers: 0 })).address).toBe(store);
});

test('a Redis that turns volatile takes no more work unless that is allowed, and can still be exported', async () => {
  const url = await redisWith(SYNCED);
  const squad = ownSquad({ env: { SQUAD_REDIS_URL: url } });
  const run = () => squad.json(['run', '--cli', 'mock', 'hello']);
  await squad.run(['up']);
  await call(url, 'CONFIG', 'SET', 'appendonly', 'no');
  expect((await run()).error).toMatchObject(refusal('store_unavailable', 'can lose accepted jobs'));
  expect((await squad.run(['export', 'all.jsonl'])).code).toBe(0);
  squad.configure({ redis: { allow_volatile: true } });
  expect((await run()).reply).toBe('mock: hello');
});
