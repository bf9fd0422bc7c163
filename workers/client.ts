/** How a front gets an engine: on a running stack, and with the ports that the engine cannot supply itself. */

import { realpathSync } from 'node:fs';
import { agentSquadProgram } from '../adapters/common/programs.ts';
import { openEngine } from '../engine/api/open.ts';
import { SquadError } from '../engine/base/errors.ts';
import type { Environment, Home } from '../engine/base/home.ts';
import { hasHostEnvironment, saveHostEnvironment } from '../engine/config/environments/files.ts';
import { loadHomeConfig } from '../engine/config/load.ts';
import { keptForHost } from '../engine/config/setup/providers.ts';
import type { Engine } from '../engine/core/engine.ts';
import type { Caller } from '../engine/model/caller.ts';
import { isWrongPassword, type RedisConnection } from '../engine/store/connection.ts';
import { identityOf } from '../engine/store/hosts.ts';
import { endBrokenApplies } from './apply/recover.ts';
import { subagentOfMarker } from './keeper/protocol.ts';
import { ports } from './ports.ts';
import { shellOf } from './processes/shell.ts';
import { inheritedMarker } from './processes/tree.ts';
import { connectIfFit } from './stack/choose-store.ts';
import { ensureStack, type Stack, type StackOptions } from './stack/stack.ts';

export interface Client {
  engine: Engine;
  stack: Stack;
  close(): void;
}

/** Starts whatever is not running. When the stack stops, the engine closes, so that no wait outlasts `squad down`. */
export async function openClient(home: Home, options: StackOptions): Promise<Client> {
  home.create();
  // Both before the workers start: they register the host, and a job from another host may be waiting for them.
  identityOf(home, options.env.SQUAD_HOST);
  if (!hasHostEnvironment(home)) captureHostEnvironment(home, options.env);
  // A worker does the same, and logs what goes wrong. It must not stop a command that has nothing to do with it.
  await endBrokenApplies(home).catch(() => {});
  const { stack, redis } = await reachStore(home, options);
  // A process that lives long, such as the MCP server, then opens a new client and so learns the new password.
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

export function captureHostEnvironment(home: Home, env: Environment): void {
  const config = loadHomeConfig(home, env);
  saveHostEnvironment(home, keptForHost(env, config, home.root));
}

/** This process as a caller. A subagent is known by its process tree, since hosts filter what MCP servers inherit. */
export function processCaller(home: Home): Caller {
  const subagentId = subagentOfMarker(home, inheritedMarker());
  const shell = () => shellOf(process.env);
  return {
    cwd: workingDirectory(),
    env: process.env,
    shell,
    subagentId,
    asAgentSquad: agentSquadProgram() !== undefined,
  };
}

function workingDirectory(): string {
  try {
    return realpathSync(process.cwd());
  } catch {
    throw new SquadError('validation_error', 'The current directory no longer exists.', 'Change to one that does.');
  }
}
