import { existsSync, readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isAlive } from '../../workers/processes/tree.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';
import { announced, call, pidsOf, scratchStack } from './fixture.js';

const remove = (home) => rmSync(home.root, { recursive: true, maxRetries: 10 });

test('promise 5: a deleted home leaves nothing running, in mid-turn or beside the stack, and is not made again', async () => {
  const squad = ownSquad();
  const work = workOf(squad);
  const child = work.child();
  await work.begin(`[shell ${child.command}]`);
  const beside = [squad.start(['serve', '--port', '0', '--json']), squad.start(['worker', '--json'])];
  await Promise.all(beside.map(announced));
  const grandchild = await child.pid();
  const status = await squad.json(['status']);
  const others = [...beside, ...status.keepers, ...squad.mockLog('started')].map(({ pid }) => pid);

  remove(squad.home);
  await eventually(() => expect([...pidsOf(status), ...others, grandchild].filter(isAlive)).toEqual([]));
  expect(existsSync(squad.home.root) && readdirSync(squad.home.root, { recursive: true })).toBe(false);
});

test('the stack of a deleted home ends without harming that of a new home at the same path', async () => {
  const stack = scratchStack();
  await stack.up({ workers: 0 });
  const first = await stack.status();
  // Held, so that it finds the new home already there.
  process.kill(first.supervisor.pid, 'SIGSTOP');
  remove(stack.home);
  const { address } = await stack.up({ workers: 0 }).finally(() => process.kill(first.supervisor.pid, 'SIGCONT'));
  const second = await stack.status();
  await eventually(() => expect(pidsOf(first).filter(isAlive)).toEqual([]));
  expect(await call(address, 'PING')).toBe('PONG');
  expect(await stack.status()).toEqual(second);
});

test('a new home does not inherit the stack of a deleted one whose sockets were elsewhere', async () => {
  const stack = scratchStack({ homeName: 'long'.repeat(20) });
  await call((await stack.up({ workers: 0 })).address, 'SET', 'old', 'yes');
  const first = await stack.status();
  remove(stack.home);
  expect(await call((await stack.up({ workers: 0 })).address, 'GET', 'old')).toBeNull();
  await eventually(() => expect(pidsOf(first).filter(isAlive)).toEqual([]));
});

test('a Redis that has outlived its supervisor ends with its home', async () => {
  const stack = scratchStack();
  const { stopped } = await stack.up({ workers: 0 });
  const { supervisor, redis } = await stack.status();
  process.kill(supervisor.pid, 'SIGKILL');
  await stopped;
  expect(isAlive(redis.pid)).toBe(true);
  remove(stack.home);
  await eventually(() => expect(isAlive(redis.pid)).toBe(false));
});
