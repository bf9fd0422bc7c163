import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Home } from '../../engine/base/home.ts';
import { connect } from '../../engine/store/connection.ts';
import { ensureStack, runningStack, stopStack } from '../../workers/stack/stack.ts';
import { provideRedis } from '../support/redis.js';
import { makeScratch } from '../support/scratch.js';

export { eventually } from '../support/fixtures.js';

/** A scratch home whose stack is stopped when the test ends. */
export function scratchStack({ redis = true, homeName = '.squad' } = {}) {
  const scratch = makeScratch();
  if (redis) provideRedis(scratch);
  const home = new Home(join(scratch.home, homeName));
  const env = { ...scratch.env, SQUAD_HOME: home.root };
  const notices = [];
  onTestFinished(async () => {
    await stopStack(home);
    for (const path of [home.socketPath(), scratch.root]) rmSync(path, { recursive: true, force: true });
  });
  return {
    scratch,
    home,
    env,
    notices,
    up: (options = {}) =>
      ensureStack(home, { notify: (line) => notices.push(line), ...options, env: { ...env, ...options.env } }),
    status: () => runningStack(home),
    down: () => stopStack(home),
    standIn: (name, script) => writeFileSync(join(scratch.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
  };
}

export async function call(address, ...command) {
  const redis = await connect(address);
  try {
    return await redis.call(...command);
  } finally {
    redis.disconnect();
  }
}

export function pidsOf({ supervisor, redis, workers }) {
  return [supervisor, redis, ...workers].map(({ pid }) => pid).filter(Boolean);
}

/** The JSON value that a foreground command prints once it is ready. */
export function announced(child) {
  return new Promise((resolve, reject) => {
    const check = () => child.said.stdout.endsWith('\n}\n') && resolve(JSON.parse(child.said.stdout));
    child.stdout.on('data', check);
    check();
    child.ended.then(({ stderr }) => reject(new Error(`It ended before it was ready: ${stderr}`)));
  });
}
