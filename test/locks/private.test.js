import { execFileSync } from 'node:child_process';
import { chmodSync, lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../engine/store/connection.ts';
import { openLog } from '../../workers/processes/log.ts';
import { holders, pathsBelow } from '../support/files.js';
import { eventually, ownSquad } from '../support/fixtures.js';
import { freePort, startRedis } from '../support/redis.js';
import { programFile } from '../support/squad.js';
import { makeRepository, workOf } from '../support/work.js';

/** Starts `squad serve`, and gives its token. */
async function serve(squad) {
  squad.start(['serve', '--port', String(await freePort())]);
  return eventually(() => readFileSync(squad.home.path('token'), 'utf8').trim());
}

test('under umask 000, in a home that was open, the home, its sockets and its secrets are private', async () => {
  const squad = ownSquad({ isUnused: true });
  mkdirSync(squad.home.root);
  chmodSync(squad.home.root, 0o777);
  const lax = squad.write(join(squad.scratch.root, 'lax.cjs'), 'process.umask(0);');
  squad.env.NODE_OPTIONS = `--require=${lax}`;
  expect((await squad.run(['run', '--cli', 'mock', '[write made.txt 1]'])).code).toBe(0);
  expect(lstatSync(join(squad.work, 'made.txt')).mode & 0o777, 'the umask reached the stack').toBe(0o666);
  await serve(squad);

  const sockets = squad.home.socketPath();
  const all = [squad.home.root, sockets, ...pathsBelow(squad.home.root), ...pathsBelow(sockets)];
  const modes = all.map((path) => [path, lstatSync(path, { throwIfNoEntry: false })]).filter(([, stats]) => stats);
  expect(modes.filter(([, stats]) => stats.isSocket()).length).toBeGreaterThanOrEqual(3);
  // Redis makes its own files as it likes, inside private directories.
  const ours = modes.filter(([path]) => !/\/redis\/data\/|redis\.pid$/.test(path));
  expect(ours.filter(([, stats]) => stats.mode & 0o077).map(([path]) => path)).toEqual([]);
});

test('no captured variable and no token is in Redis, a log or an argument list, even one that a program prints', async () => {
  const [key, password, plain] = ['dummy-key-7f3a91', 'dummy-password-52c0', 'plain-value-e81b'];
  const env = { MY_API_KEY: key, MY_PROXY: `http://me:${password}@proxy.invalid`, MY_SETTING: plain };
  const blurting = ['sh', '-c', 'echo "invalid api key $MY_API_KEY for $MY_PROXY" >&2; exit 1'];
  const squad = ownSquad({
    env,
    config: { env: { allow: ['MY_*'] }, subagents: { blurting: { protocol: 'acp', command: blurting } } },
  });
  const work = workOf(squad);
  makeRepository(squad);
  const token = await serve(squad);
  const refused = await work.run('hi', { cli: 'blurting' });
  expect(refused.error.message).toContain('[$MY_API_KEY] for http://me:[$MY_PROXY]@');
  const task = { id: 'a', cli: 'mock', objective: '[write a.txt 1]', acceptance: ['x'], checks: ['echo $MY_API_KEY'] };
  await squad.run(['tasks', 'add', squad.write('../plan.yml', JSON.stringify({ plan: 'p', tasks: [task] }))]);
  expect((await squad.json(['tasks', 'wait', 'p']))[0].evidence.checks[0].output).toBe('[$MY_API_KEY]\n');

  const prompt = 'prompt-words-40d2';
  await work.said(await work.begin(`[say begun] [wait never] ${prompt}`), 'begun');
  const commandLines = execFileSync('ps', ['-Aww', '-o', 'args='], { encoding: 'utf8', maxBuffer: 64 << 20 });
  expect(commandLines).toContain(programFile('mock'));
  expect([key, password, plain, token, prompt].filter((text) => commandLines.includes(text))).toEqual([]);

  // Redis's append-only file has all that was ever written to it, as the prompt shows.
  expect(holders(squad.home.path('redis'), prompt)).not.toEqual([]);
  expect(holders(squad.home.root, token)).toEqual([squad.home.path('token')]);
  for (const value of [key, password, plain]) {
    const names = holders(squad.home.root, value).map((path) => path.split('/').at(-1));
    expect(new Set(names), value).toEqual(new Set(['environment.json']));
  }
});

test('an error quotes neither a damaged file of variables nor a password that Redis refused', async () => {
  const squad = ownSquad({ config: { limits: { attempts: 1 } } });
  const work = workOf(squad);
  const job = await work.run('[fail invalid]');
  squad.write(join(squad.home.subagentDirectory(job.subagent_id), 'environment.json'), '{"KEY": dummy-key}');
  const { error } = await work.send(job, 'again');
  expect(error.message).toMatch(/environment\.json cannot be read/);
  expect(error.message).not.toContain('dummy');

  const server = await startRedis({ password: 'right' });
  onTestFinished(() => server.stop());
  const redis = await connect(server.url);
  await redis.auth('dummy-password').catch((err) => openLog(squad.home, 'worker').warn({ err }, 'refused'));
  redis.disconnect();
  expect(holders(squad.home.path('logs'), 'WRONGPASS')).toHaveLength(1);
  expect(holders(squad.home.path('logs'), 'dummy-password')).toEqual([]);
});
