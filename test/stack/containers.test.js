// Real containers, on the engine that `docker` finds. `npm run test:containers` runs this, and `npm test` does not.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually, ownSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { freePort, shellWord } from '../support/redis.js';
import { projectRoot } from '../support/scratch.js';
import { onPath } from '../support/tools.js';
import { ask } from './http.js';

/** What `docker` needs to find its engine and its Compose plugin. Squad gets these only inside that one program. */
const DOCKER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /^(DOCKER_.*|HOME|PATH|XDG_RUNTIME_DIR)$/.test(name)),
);

/** A Compose project of its own, on free ports, and a scratch Squad that may use Docker. */
async function project() {
  const env = {
    ...DOCKER_ENV,
    COMPOSE_PROJECT_NAME: `squad-test-${randomUUID().slice(0, 8)}`,
    SQUAD_COMPOSE_REDIS_PORT: String(await freePort()),
    SQUAD_COMPOSE_BOARD_PORT: String(await freePort()),
  };
  const docker = async (...args) =>
    (await promisify(execFile)('docker', args, { cwd: projectRoot, env, maxBuffer: 64 << 20 })).stdout.trim();
  if (await docker('ps', '--quiet', '--filter', 'label=squad.service')) {
    throw new Error('Your own compose services run, and the test would find them. Run `docker compose stop` first.');
  }
  onTestFinished(() => docker('compose', 'down', '--volumes', '--rmi', 'local'));

  const squad = ownSquad({ redis: false });
  const words = ['env', '-i', ...Object.entries(DOCKER_ENV).map((pair) => pair.join('=')), onPath('docker')];
  const wrapper = squad.write(
    `${squad.scratch.bin}/docker`,
    `#!/bin/sh\nexec ${words.map(shellWord).join(' ')} "$@"\n`,
  );
  chmodSync(wrapper, 0o755);
  return { squad, docker, compose: (...args) => docker('compose', ...args) };
}

/** The ids of the jobs that the compose board lists. */
async function jobsOnBoard(squad, queue) {
  const { url } = await squad.json(['board', '--no-open']);
  const api = `${new URL(url).origin}/queues/api/queues?activeQueue=${queue}&status=latest&page=1&jobsPerPage=20`;
  const signedIn = await eventually(() => ask(url));
  expect((await ask(api)).status).toBe(401);
  const { body } = await ask(api, { headers: { cookie: signedIn.headers['set-cookie'][0].split(';')[0] } });
  return JSON.parse(body).queues.flatMap(({ jobs }) => jobs.map(({ id }) => id));
}

describe.runIf(process.env.SQUAD_TEST_CONTAINERS)('in real containers', { timeout: 1_200_000 }, () => {
  test('`docker compose up -d` is all it takes, also after a power cut and after `down --volumes`', async () => {
    const { squad, docker, compose } = await project();
    await compose('up', '-d');

    const mcp = await connectMcp(squad);
    const done = await mcp.call('subagent', { cli: 'mock', task: 'hello' });
    const open = await mcp.call('subagent', { cli: 'mock', task: '[wait never]', background: true });
    expect(done.reply).toBe('mock: hello');
    const { redis, host } = await squad.json(['status']);
    expect(redis.mode).toBe('compose');
    const listed = async () => (await squad.json(['jobs', 'ls'])).map(({ job_id }) => job_id);
    expect(await listed()).toEqual([open.job_id, done.job_id]);
    expect(await squad.json(['jobs', 'cancel', open.job_id])).toMatchObject({ state: 'cancelled' });
    expect((await jobsOnBoard(squad, `${host}.mock`)).sort()).toEqual([open.job_id, done.job_id].sort());
    const board = await compose('ps', '--quiet', 'board');
    await eventually(async () =>
      expect(await docker('inspect', '--format', '{{.State.Health.Status}} {{.RestartCount}}', board)).toBe(
        'healthy 0',
      ),
    );

    await compose('stop', 'redis');
    expect((await squad.json(['up'])).error.hint).toMatch(/^Start Docker/);
    const inVolume = (script) => compose('run', '--rm', '--no-deps', '-T', 'redis', 'sh', '-ec', script);
    await inVolume('for file in /data/appendonlydir/*.incr.aof; do head -c 600 /dev/zero >> "$file"; done');
    await compose('up', '-d');
    expect(await listed()).toEqual([open.job_id, done.job_id]);
    await compose('restart', 'redis');
    expect(await compose('exec', '-T', 'redis', 'ls', '/data/repaired')).toMatch(/^\S+incr\.aof\S+$/);

    await compose('down', '--volumes');
    await compose('up', '-d');
    const again = await mcp.call('subagent', { cli: 'mock', task: 'again' });
    expect(again.reply).toBe('mock: again');
    expect(await listed()).toEqual([again.job_id]);
    expect(await jobsOnBoard(squad, `${host}.mock`)).toEqual([again.job_id]);
  });
});
