/** Runs the code that only macOS takes, on any system: a copy of the programs is told that it is there, with no /proc. */
import { spawn } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isAlive, listProcesses, TREE_VARIABLE } from '../../workers/processes/tree.ts';
import { pathsBelow } from '../support/files.js';
import { eventually, ownSquad } from '../support/fixtures.js';
import { projectRoot } from '../support/scratch.js';
import { workOf } from '../support/work.js';

const MAX_SOCKET_PATH_BYTES = 103;

function squadOnMacos() {
  const squad = ownSquad();
  const { root, bin, home } = squad.scratch;
  const dist = join(root, 'dist');
  cpSync(join(projectRoot, 'dist'), dist, { recursive: true });
  for (const file of readdirSync(dist).filter((name) => name.endsWith('.cjs'))) {
    const code = readFileSync(join(dist, file), 'utf8');
    writeFileSync(join(dist, file), code.replaceAll('process.platform', '"darwin"').replace(/\/proc\b/g, '/no-proc'));
  }
  // Redis is Homebrew's, and not on the PATH.
  mkdirSync(join(squad.env.HOMEBREW_PREFIX, 'bin'), { recursive: true });
  renameSync(join(bin, 'redis-server'), join(squad.env.HOMEBREW_PREFIX, 'bin/redis-server'));
  // A stand-in for sandbox-exec, which keeps its arguments and confines nothing.
  const standIn = `#!/bin/sh\nwhile [ "$1" != -- ]; do echo "$1"; shift; done > '${root}/seatbelt'\nshift\nexec "$@"\n`;
  writeFileSync(join(bin, 'sandbox-exec'), standIn, { mode: 0o755 });
  // As /tmp and /var are links there, with the longest name that still keeps the sockets in the home.
  const link = join(root, 'h'.repeat(Math.max(1, 60 - `${root}//.squad/run`.length)));
  symlinkSync(home, link);
  const options = { file: join(dist, 'squad.cjs'), env: { HOME: link, PATH: `${bin}:/nowhere` } };
  const json = (...args) => squad.json(args, options);
  onTestFinished(() => json('down'));
  return { squad, json, work: workOf(squad) };
}

test('the stack runs, and finds and ends process trees with ps', async () => {
  const { squad, json, work } = squadOnMacos();
  const begin = async () => {
    const child = work.child();
    // The mock's shell has no PATH that leads to sleep.
    const job = await json('run', '--cli', 'mock', '--background', `[stubborn] [shell /bin/${child.command}]`);
    return { ...job, pid: await child.pid() };
  };

  const cancelled = await begin();
  const seatbelt = readFileSync(join(squad.scratch.root, 'seatbelt'), 'utf8');
  const verdictOn = (path) => {
    const [, name] = seatbelt.match(new RegExp(`^(P\\d+)=${path}$`, 'm'));
    return seatbelt.match(new RegExp(`(\\w+) file-write.*"${name}"`))[1];
  };
  expect([squad.work, squad.scratch.home].map(verdictOn)).toEqual(['allow', 'deny']);
  const { redis, keepers } = await json('status');
  const sockets = pathsBelow(dirname(redis.address));
  // A claim listens under a name of nine letters before it takes its number.
  const longest = Math.max(...sockets.map((path) => Buffer.byteLength(join(dirname(path), 't12345678'))));
  expect(longest).toBeLessThanOrEqual(MAX_SOCKET_PATH_BYTES);

  const { marker } = listProcesses().find(({ pid }) => pid === squad.mockLog('started')[0].pid);
  const bystander = spawn('/bin/sh', ['-c', 'read -r _', `${TREE_VARIABLE}=${marker}`], { env: {} });
  onTestFinished(() => bystander.kill('SIGKILL'));
  await json('jobs', 'cancel', cancelled.job_id);
  expect(isAlive(cancelled.pid)).toBe(false);
  expect(isAlive(bystander.pid), 'a process that only names the marker in its arguments').toBe(true);

  const orphaned = await begin();
  const keeper = (await json('status')).keepers.find(({ subagent_id }) => subagent_id === orphaned.subagent_id);
  process.kill(keeper.pid, 'SIGKILL');
  await eventually(() => expect(isAlive(orphaned.pid)).toBe(false));

  await json('down');
  expect([redis, ...keepers].map(({ pid }) => pid).filter(isAlive)).toEqual([]);
});
