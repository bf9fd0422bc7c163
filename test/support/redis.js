import { execFileSync, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { projectRoot } from './scratch.js';
import { onPath } from './tools.js';

/** A Redis server on the PATH, else the one in .cache, which is fetched on first need. */
export function redisProgram() {
  const cached = join(projectRoot, '.cache/redis/redis-server');
  const installed = onPath('redis-server', 'valkey-server');
  if (installed) return installed;
  if (!existsSync(cached)) {
    execFileSync(process.execPath, [join(projectRoot, 'scripts/fetch-tool.js'), 'redis'], { stdio: ['ignore', 2, 2] });
  }
  return cached;
}

export function shellWord(text) {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Puts `redis-server` on a scratch's PATH, so that Squad runs it as its private Redis. */
export function provideRedis(scratch) {
  const script = `#!/bin/sh\nexec ${shellWord(redisProgram())} "$@"\n`;
  writeFileSync(join(scratch.bin, 'redis-server'), script, { mode: 0o755 });
}

/** It is below the ports that the system hands out, so no other test's connection takes it before it is used. */
export async function freePort() {
  const port = randomInt(11_000, 28_000);
  const server = createServer().listen(port, '127.0.0.1');
  const isFree = await once(server, 'listening').catch(() => false);
  if (!isFree) return freePort();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Resolves once a spawned Redis says that it accepts connections. */
export function accepting(server) {
  return new Promise((resolve, reject) => {
    let said = '';
    server.stdout.on('data', (text) => {
      said += text;
      if (/ready to accept connections/i.test(said)) resolve();
    });
    server.on('error', reject).on('close', () => reject(new Error(`Redis did not start:\n${said}`)));
  });
}

const DURABLE = ['--appendonly', 'yes', '--appendfsync', 'always'];

/** A Redis on a loopback port, for tests of a shared store. `settings` replace the durable ones. Gives `{url, stop}`. */
export async function startRedis({ password, settings = DURABLE } = {}) {
  if (process.env.SQUAD_TEST_REDIS === 'testcontainers') return startContainer(password, settings);
  const directory = mkdtempSync(join(tmpdir(), 'sq-redis-'));
  const port = await freePort();
  const args = ['--bind', '127.0.0.1', '--port', String(port), '--save', '', '--requirepass', password ?? ''];
  const server = spawn(redisProgram(), [...args, ...settings], {
    cwd: directory,
    env: {},
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = new Promise((resolve) => server.on('close', resolve));
  await accepting(server);
  return {
    url: urlOf('127.0.0.1', port, password),
    async stop() {
      server.kill('SIGKILL');
      await ended;
      rmSync(directory, { recursive: true, force: true });
    },
  };
}

async function startContainer(password, settings) {
  const { GenericContainer, Wait } = await import('testcontainers');
  const container = await new GenericContainer('redis:7.4-alpine')
    .withCommand(['redis-server', '--requirepass', password ?? '', ...settings])
    .withExposedPorts(6379)
    .withWaitStrategy(Wait.forLogMessage(/ready to accept connections/i))
    .start();
  return { url: urlOf(container.getHost(), container.getMappedPort(6379), password), stop: () => container.stop() };
}

function urlOf(host, port, password) {
  return `redis://${password ? `:${encodeURIComponent(password)}@` : ''}${host}:${port}`;
}
