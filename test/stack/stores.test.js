import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../../workers/processes/tree.ts';
import { recordedAddress } from '../../workers/stack/stack.ts';
import { holders } from '../support/files.js';
import { eventually, ownSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { freePort, startRedis } from '../support/redis.js';
import { workOf } from '../support/work.js';
import { dockerScript } from './docker.js';
import { announced, call, pidsOf, scratchStack } from './fixture.js';
import { ask } from './http.js';

const PASSWORD = 'sesame-4711';

async function sharedRedis() {
  const redis = await startRedis({ password: PASSWORD });
  onTestFinished(redis.stop);
  return redis;
}

async function composeRedis(stack) {
  const redis = await sharedRedis();
  const secret = { inside: '/secrets/redis-password', here: join(stack.scratch.root, 'password') };
  writeFileSync(secret.here, PASSWORD);
  stack.standIn('docker', dockerScript({ redis: { published: new URL(redis.url).port, inside: 6379, secret } }));
  return redis;
}

test('a configured URL comes first, and its password stays in one private file', async () => {
  const stack = scratchStack();
  await composeRedis(stack);
  const { url } = await sharedRedis();
  expect(await stack.up({ env: { SQUAD_REDIS_URL: url } })).toMatchObject({ mode: 'url', address: url });
  expect(recordedAddress(stack.home)).toBe(url);
  expect(JSON.stringify(await stack.status())).not.toContain(PASSWORD);
  await stack.down();

  expect(holders(stack.home.root, PASSWORD)).toEqual([stack.home.path('store.json')]);
  expect(statSync(stack.home.path('store.json')).mode & 0o777).toBe(0o600);
  // An MCP host may not pass the variable on.
  expect(await stack.up()).toMatchObject({ mode: 'url', address: url });
});

test('an unreachable URL is refused, starts nothing and is not recorded', async () => {
  const stack = scratchStack();
  const endpoint = `127.0.0.1:${await freePort()}`;
  const error = await stack.up({ env: { SQUAD_REDIS_URL: `redis://:${PASSWORD}@${endpoint}` } }).catch((e) => e);
  expect(error).toMatchObject({ code: 'store_unavailable', message: expect.stringContaining(endpoint) });
  expect(error.message).not.toContain(PASSWORD);
  expect(await stack.status()).toBeUndefined();
  expect((await stack.up()).mode).toBe('private');
});

test('a wrong password and a server that stays silent are refused', async () => {
  const stack = scratchStack();
  const { url } = await sharedRedis();
  await expect(stack.up({ store: url.replace(PASSWORD, 'wrong') })).rejects.toThrow(/WRONGPASS|invalid password/);

  const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
  onTestFinished(() => silent.close());
  await once(silent, 'listening');
  await expect(stack.up({ store: `redis://127.0.0.1:${silent.address().port}` })).rejects.toThrow('does not answer');
});

test('a URL configured later is refused until the store is switched by name', async () => {
  const stack = scratchStack();
  const { url } = await sharedRedis();
  const env = { SQUAD_REDIS_URL: url };
  await call((await stack.up()).address, 'SET', 'kept', 'yes');
  const before = pidsOf(await stack.status());
  await expect(stack.up({ env })).rejects.toMatchObject({ hint: expect.stringContaining('squad up --store url') });

  expect((await stack.up({ env, store: 'url' })).address).toBe(url);
  expect(before.filter(isAlive)).toEqual([]);
  expect(stack.notices.join()).toContain('Earlier records stay in the private Redis');

  await stack.up({ env, store: 'private' });
  await stack.down();
  expect(await call((await stack.up({ env })).address, 'GET', 'kept')).toBe('yes');
});

test('a switch that cannot be made leaves the running stack alone', async () => {
  const stack = scratchStack();
  await stack.up({ workers: 0 });
  const before = await stack.status();
  await expect(stack.up({ store: `redis://127.0.0.1:${await freePort()}` })).rejects.toThrow('unavailable');
  await expect(stack.up({ store: 'compose' })).rejects.toThrow('not running');
  await expect(stack.up({ store: 'privat' })).rejects.toMatchObject({ code: 'validation_error' });
  expect(await stack.status()).toEqual(before);
});

test('the compose Redis comes before a private one, which never stands in for it', async () => {
  const stack = scratchStack();
  const redis = await composeRedis(stack);
  const { mode, address } = await stack.up();
  expect(mode).toBe('compose');
  expect(await call(address, 'PING')).toBe('PONG');
  await stack.down();

  await redis.stop();
  stack.standIn('docker', dockerScript({}));
  await expect(stack.up()).rejects.toMatchObject({ hint: expect.stringContaining('docker compose up') });
  expect(await stack.status()).toBeUndefined();
});

test('a compose Redis that starts later is mentioned, and not used', async () => {
  const stack = scratchStack();
  await stack.up();
  await stack.down();
  expect(stack.notices).toEqual([]);
  await composeRedis(stack);
  expect((await stack.up()).mode).toBe('private');
  expect(stack.notices).toEqual([expect.stringContaining('squad up --store compose')]);
});

test('a switch counts the unfinished jobs that stay behind, whether or not Squad runs', async () => {
  const { url, stop } = await sharedRedis();
  const squad = ownSquad();
  const switchTo = async (store) => (await squad.run(['up', '--workers', '0', '--store', store])).stderr;
  await squad.run(['up', '--workers', '0']);
  for (const task of ['one', 'two']) await workOf(squad).begin(task);
  expect(await switchTo(url)).toContain('the private Redis, with 2 unfinished jobs');
  expect(await switchTo('private')).toContain('which has no unfinished job');
  await squad.run(['down']);
  expect(await switchTo(url)).toContain('the private Redis, with 2 unfinished jobs');
  expect(squad.mockLog()).toEqual([]);
  await stop();
  expect(await switchTo('private')).toContain('could not be reached to count');
});

/** A Squad on a stand-in for the compose Redis, with the stand-in's `docker` on its PATH. */
async function onCompose() {
  const squad = ownSquad();
  const standIn = (name, script) =>
    writeFileSync(join(squad.scratch.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const redis = await composeRedis({ scratch: squad.scratch, standIn });
  return { squad, redis, standIn };
}

test('with Docker stopped, the advice names Docker, whether or not the stack still runs', async () => {
  const { squad, redis, standIn } = await onCompose();
  await squad.run(['up', '--workers', '0']);
  await redis.stop();
  standIn('docker', 'echo "Cannot connect to the Docker daemon" >&2; exit 1');
  const expectAdvice = async (command) => {
    const { error } = await squad.json(command);
    expect(error).toMatchObject({ code: 'store_unavailable', hint: expect.stringMatching(/^Start Docker/) });
    return error.message;
  };
  expect(await expectAdvice(['up'])).toContain('Cannot connect to the Docker daemon');
  await expectAdvice(['status']);
  await squad.run(['down']);
  expect(await expectAdvice(['jobs', 'ls'])).toContain('Cannot connect to the Docker daemon');
});

test('an MCP server alone picks up the password of a compose Redis that was made anew, and the lost turn is ended', async () => {
  const { squad, redis } = await onCompose();
  const mcp = await connectMcp(squad);
  await mcp.call('subagent', { cli: 'mock', task: '[wait never]', background: true });
  await eventually(() => expect(squad.mockLog('prompt')).toHaveLength(1));
  const [{ pid }] = squad.mockLog('started');
  const server = await announced(squad.start(['serve', '--port', '0', '--json']));

  // What `docker compose down --volumes` and `up` come to, for a client.
  writeFileSync(join(squad.scratch.root, 'password'), 'another');
  await call(redis.url, 'CONFIG', 'SET', 'requirepass', 'another');
  const url = redis.url.replace(PASSWORD, 'another');
  await call(url, 'CLIENT', 'KILL', 'TYPE', 'normal');
  await call(url, 'FLUSHALL');
  await eventually(() => mcp.call('list_subagent_types').then(() => expect(recordedAddress(squad.home)).toBe(url)));
  expect((await mcp.call('subagent', { cli: 'mock', task: 'again' })).reply).toBe('mock: again');
  expect(isAlive(pid)).toBe(false);
  const headers = { authorization: `Bearer ${readFileSync(squad.home.path('token'), 'utf8').trim()}` };
  await eventually(async () => expect((await ask(`${server.url}/v1/health`, { headers })).status).toBe(200));
});
