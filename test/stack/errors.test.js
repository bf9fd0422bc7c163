import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, ownSquad } from '../support/fixtures.js';
import { startRedis } from '../support/redis.js';

const RUN = ['run', '--cli', 'mock', 'hello'];

function expectRefusal({ code, stderr }, exitCode, cause, nextStep) {
  expect(stderr).toMatch(cause);
  expect(stderr).toMatch(nextStep);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(code).toBe(exitCode);
}

test('a Redis that is gone is named, without its password', async () => {
  const redis = await startRedis({ password: 'hush-hush' });
  await redis.stop();
  const squad = ownSquad({ env: { SQUAD_REDIS_URL: redis.url } });
  for (const args of [RUN, ['up'], ['worker'], ['board']]) {
    const result = await squad.run(args);
    expectRefusal(result, 5, /Redis at .*ECONNREFUSED/, /SQUAD_REDIS_URL/);
    expect(result.stderr).not.toContain('hush-hush');
  }
  expect(await squad.json(['status'])).toMatchObject({ running: false, redis: null });
});

test('a port that accepts and stays silent hangs nothing', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  onTestFinished(() => silent.close());
  await once(silent, 'listening');
  const squad = ownSquad({ env: { SQUAD_REDIS_URL: `redis://127.0.0.1:${silent.address().port}` } });
  expectRefusal(await squad.run(RUN), 5, /does not answer/, /SQUAD_REDIS_URL/);
});

test('when Redis goes under a running stack, commands and status say so, and down still stops it', async () => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  const squad = ownSquad({ env: { SQUAD_REDIS_URL: redis.url } });
  expect((await squad.run(['up'])).code).toBe(0);
  await redis.stop();
  for (const args of [RUN, ['status']]) expectRefusal(await squad.run(args), 5, /unavailable/, /squad up/);
  expect(await squad.json(['down'])).toEqual({ was_running: true, suspended: null });
  expect((await squad.json(['status'])).running).toBe(false);
});

test('a private Redis that keeps failing is named with its cause, and the first command after the mend works', async () => {
  const squad = ownSquad();
  const [program, fault] = ['redis-server', 'fault'].map((name) => join(squad.scratch.bin, name));
  const failing = `[ "$1" != --version ] && [ -e '${fault}' ] && cat '${fault}' && exit 1\nexec`;
  squad.write(
    program,
    readFileSync(program, 'utf8').replace('exec', () => failing),
  );
  const { redis } = await squad.json(['up', '--workers', '0']);
  squad.write(fault, 'No space left on device\n');
  process.kill(redis.pid, 'SIGKILL');
  await eventually(() =>
    expect(readFileSync(squad.home.path('logs', 'redis.log'), 'utf8')).toContain('"backoff":5000'),
  );
  expectRefusal(await squad.run(['up']), 5, /does not start: No space left/, /redis\.log/);
  rmSync(fault);
  expect(await squad.json(['jobs', 'ls'])).toEqual([]);
});

test('a broken config is refused by file and line, and keeps nobody from looking or stopping', async () => {
  const squad = ownSquad();
  await squad.run(['up', '--workers', '0']);
  squad.configure('limits:\n  concurrency: many\n');
  for (const args of [RUN, ['up'], ['serve'], ['demo']]) {
    expectRefusal(await squad.run(args), 2, /config\.yml:2.*limits\.concurrency/s, /Correct|Fix/);
  }
  squad.configure('limits: [\n');
  expect((await squad.json(['up'])).error).toMatchObject({
    code: 'config_invalid',
    message: expect.stringContaining('config.yml'),
  });
  expect((await squad.json(['status'])).running).toBe(true);
  expect(await squad.json(['down'])).toEqual({ was_running: true, suspended: 0 });
});

test('a wrong flag is refused with the right ones, and starts nothing', async () => {
  const squad = ownSquad();
  expectRefusal(await squad.run(['up', '--workers', 'many']), 2, /--workers/, /whole number/);
  expectRefusal(await squad.run(['serve', '--port', '70000']), 2, /--port/, /0 to 65535/);
  expectRefusal(await squad.run(['up', '--store', 'disk']), 2, /not a store/, /private, compose/);
  expectRefusal(await squad.run(['up', '--store', 'compose']), 5, /not running/, /docker compose up/);
  expectRefusal(await squad.run(['install', 'toaster']), 2, /toaster/, /service/);
  expect((await squad.json(['status'])).running).toBe(false);
});
