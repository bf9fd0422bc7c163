/** Opens an engine in this process: on a running stack, and with the ports that the engine cannot supply itself. */

import { openEngine } from '../engine/api/index.ts';
import type { Environment, Home } from '../engine/base/index.ts';
import {
  hasHostEnvironment,
  keptForHost,
  learnDesktop,
  loadHomeConfig,
  saveHostEnvironment,
  saveNotifyEnvironment,
} from '../engine/config/index.ts';
import type { Engine } from '../engine/core/index.ts';
import { identityOf, isWrongPassword, type RedisConnection } from '../engine/store/index.ts';
import { endBrokenApplies } from '../workers/apply/recover.ts';
import { ports } from '../workers/ports.ts';
import { connectIfFit } from '../workers/stack/choose-store.ts';
import { ensureStack, type Stack, type StackOptions } from '../workers/stack/stack.ts';

export interface Connection {
  engine: Engine;
  stack: Stack;
  close(): void;
}

/** Starts whatever is not running. When the stack stops, the engine closes, so that no wait outlasts `squad down`. */
export async function openConnection(home: Home, options: StackOptions): Promise<Connection> {
  home.create();
  // Both before the workers start: they register the host, and a job from another host may be waiting for them.
  identityOf(home, options.env.SQUAD_HOST);
  if (!hasHostEnvironment(home)) captureHostEnvironment(home, options.env);
  learnDesktop(home, options.env);
  // A worker does the same, and logs what goes wrong. It must not stop a command that has nothing to do with it.
  await endBrokenApplies(home).catch(() => {});
  const { stack, redis } = await reachStore(home, options);
  // A process that lives long, such as the MCP server, then opens a new connection and so learns the new password.
  redis.on('error', (error) => isWrongPassword(error) && stack.abandon());
  try {
    const engine = await openEngine(redis, home, ports);
    void stack.stopped.then(() => engine.close());
    return {
      engine,
      stack,
      close() {
        stack.release();
        engine.close();
      },
    };
  } catch (error) {
    stack.release();
    throw error;
  }
}

async function reachStore(home: Home, options: StackOptions): Promise<{ stack: Stack; redis: RedisConnection }> {
  const stack = await ensureStack(home, options);
  try {
    return { stack, redis: await connectIfFit(stack.mode, stack.address, stack.settings) };
  } catch (error) {
    stack.release();
    if (options.recheckStore) throw error;
    // Its password or port may have changed under the running stack, or the stack is just being replaced.
    return reachStore(home, { ...options, store: undefined, recheckStore: true });
  }
}

/** Stores the environment of the jobs that come over HTTP or from another host, and of notifications. */
export function captureHostEnvironment(home: Home, env: Environment): void {
  const config = loadHomeConfig(home, env);
  saveHostEnvironment(home, keptForHost(env, config, home.root));
  saveNotifyEnvironment(home, config, env);
}
