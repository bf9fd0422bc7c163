// No container runs here, as one does in containers.test.js. Each service's own command runs natively, with its volumes and ports mapped to scratch ones.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { accepting, freePort } from '../support/redis.js';
import { projectRoot } from '../support/scratch.js';
import { programFile } from '../support/squad.js';
import { findCompose, need } from '../support/tools.js';
import { dockerScript } from './docker.js';
import { call, scratchStack } from './fixture.js';
import { ask } from './http.js';

const FILE = join(projectRoot, 'docker-compose.yml');

test('Compose accepts the file: two services, on loopback, with the data in a volume', ({ skip }) => {
  const [program, ...args] = need(findCompose(), 'Docker Compose', skip);
  const { scratch } = scratchStack();
  // Docker finds its Compose plugin by the real home.
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, DOCKER_HOST: scratch.env.DOCKER_HOST };
  const { services } = JSON.parse(execFileSync(program, [...args, '-f', FILE, 'config', '--format', 'json'], { env }));
  expect(Object.keys(services).sort()).toEqual(['board', 'redis']);
  for (const { ports } of Object.values(services)) expect(ports).toMatchObject([{ host_ip: '127.0.0.1' }]);
  expect(services.board).toMatchObject({ build: { dockerfile: 'Dockerfile' }, pull_policy: 'build' });
  expect(services.redis.volumes).toContainEqual(expect.objectContaining({ type: 'volume', target: '/data' }));
});

async function nativeCompose({ scratch, standIn }) {
  const { services } = parse(readFileSync(FILE, 'utf8'));
  const native = { $$: '$', '/app/': projectRoot, '0.0.0.0': '127.0.0.1', '@redis:': '@127.0.0.1:' };
  const secrets = { redis: '/secrets/redis-password', board: '/home/node/.squad/token' };
  const ports = {};
  for (const [name, service] of Object.entries(services)) {
    for (const [volume, target] of service.volumes.map((mount) => mount.split(':'))) {
      native[target] = join(scratch.root, volume);
      mkdirSync(native[target], { recursive: true });
    }
    const inside = service.ports[0].split(':').at(-1);
    native[inside] = await freePort();
    ports[name] = { inside, published: native[inside] };
  }
  const words = new RegExp(Object.keys(native).join('|').replace(/[$.]/g, '\\$&'), 'g');
  const translate = (text) => text.replace(words, (word) => native[word]);
  const running = Object.entries(services).map(([name, { labels }]) => [
    labels['squad.service'],
    { ...ports[name], secret: { inside: secrets[name], here: translate(secrets[name]) } },
  ]);
  standIn('docker', dockerScript(Object.fromEntries(running)));
  // As the Redis image's does for every command.
  standIn('docker-entrypoint.sh', 'umask 0077; exec "$@"');

  const start = (name) => {
    const command = services[name].command.map(translate);
    const [program, ...args] = name === 'redis' ? ['docker-entrypoint.sh', ...command] : command;
    const child = spawn(program, args, { env: scratch.env, cwd: scratch.work, stdio: ['ignore', 'pipe', 'inherit'] });
    const ended = once(child, 'close');
    const kill = async () => {
      child.kill('SIGKILL');
      await ended;
    };
    onTestFinished(kill);
    return { child, kill };
  };
  const isHealthy = (name) => {
    const [, program, ...args] = services[name].healthcheck.test.map(translate);
    return spawnSync(program, args, { env: scratch.env }).status === 0;
  };
  return { run: start, isHealthy };
}

test('the services make their secrets once, and the host gets in with them through Docker', async () => {
  const stack = scratchStack();
  const { run, isHealthy } = await nativeCompose(stack);
  const redis = run('redis');
  await accepting(redis.child);

  const { mode, address } = await stack.up({ workers: 0 });
  expect(mode).toBe('compose');
  await expect(call(address.replace(/:\w+@/, ''), 'GET', 'kept')).rejects.toThrow('NOAUTH');
  expect((await call(address, 'CONFIG', 'GET', 'appendfsync'))[1]).toBe('always');
  await call(address, 'SET', 'kept', 'yes');
  // The board runs as another user than the one who wrote the password.
  expect(statSync(join(stack.scratch.root, 'secrets/redis-password')).mode & 0o004).toBe(0o004);

  // A power cut in the middle of a write.
  await redis.kill();
  const journal = join(stack.scratch.root, 'data/appendonlydir/appendonly.aof.1.incr.aof');
  appendFileSync(journal, `*3\r\n$3\r\nSET\r\n$4\r\nke${'\0'.repeat(600)}`);
  const torn = readFileSync(journal);
  await accepting(run('redis').child);
  expect(await call(address, 'GET', 'kept')).toBe('yes');
  const copies = join(stack.scratch.root, 'data/repaired');
  expect(readdirSync(copies).map((name) => readFileSync(join(copies, name)))).toEqual([torn]);

  expect(isHealthy('board')).toBe(false);
  await once(run('board').child.stdout, 'data');
  expect(isHealthy('board')).toBe(true);
  // It returns at once, because it has no need to serve a board of its own.
  const options = { env: stack.env, encoding: 'utf8', timeout: 120_000 };
  const link = execFileSync(process.execPath, [programFile('squad'), 'board'], options).trim();
  const { origin } = new URL(link);
  expect((await ask(`${origin}/queues`)).status).toBe(401);
  const cookie = (await ask(link)).headers['set-cookie'][0].split(';')[0];
  const page = await ask(`${origin}/queues`, { headers: { cookie } });
  const script = /src="(static[^"]+)"/.exec(page.body)[1];
  expect((await ask(`${origin}/queues/${script}`, { headers: { cookie } })).status).toBe(200);
  expect((await ask(`${origin}/queues/api/queues`, { headers: { cookie } })).body).toContain('"queues":[]');
});
