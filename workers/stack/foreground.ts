/** Commands that run until they are stopped, such as `squad serve`. Each holds a socket by which it can be found. */

import { existsSync, readdirSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '../../adapters/process/within.ts';
import type { Home } from '../../engine/base/index.ts';
import { connectToOwner } from '../processes/claim.ts';
import { isAlive, signal } from '../processes/tree.ts';

/** Longer than a worker takes to hand its jobs over. */
const GRACE_MS = 5000;
const GREETING_MS = 2000;

export interface Foreground {
  /** Where a server listens. */
  url?: string;
  /** The server has the API and the dashboard, and was started with these settings. */
  dashboard?: { auth: boolean; publicUrl?: string };
  /** The server is `agent-squadd`. */
  daemon?: boolean;
}

export const foregroundDirectory = (home: Home) => home.socketPath('fg', String(process.pid));

/** A socket that still accepts shows that the pid which names it is still that process's. */
async function dialAll(home: Home): Promise<{ pid: number; socket: Socket }[]> {
  const parent = existsSync(home.root) && home.socketPath('fg');
  const names = parent && existsSync(parent) ? readdirSync(parent) : [];
  const found = await Promise.all(
    names.map(async (name) => {
      const directory = join(parent as string, name);
      const socket = await connectToOwner(directory);
      if (!socket && !isAlive(Number(name))) rmSync(directory, { recursive: true, force: true });
      return socket ? [{ pid: Number(name), socket }] : [];
    }),
  );
  return found.flat();
}

export async function listForeground(home: Home): Promise<(Foreground & { pid: number })[]> {
  const greetings = (await dialAll(home)).map(async ({ pid, socket }) => {
    const said = await within(
      GREETING_MS,
      socket.toArray().catch(() => undefined),
    );
    socket.destroy();
    return said?.length ? [{ pid, ...(JSON.parse(said.join('')) as Foreground) }] : [];
  });
  return (await Promise.all(greetings)).flat();
}

/** Stops all of them, or `only` those with these pids, and returns when they are gone. */
export async function stopForeground(home: Home, only?: number[]): Promise<void> {
  const stops = (await dialAll(home)).map(async ({ pid, socket }) => {
    socket.destroy();
    if (only && !only.includes(pid)) return;
    signal(pid, 'SIGTERM');
    // It may have been suspended with Ctrl-Z.
    signal(pid, 'SIGCONT');
    if (await hasEnded(pid)) return;
    signal(pid, 'SIGKILL');
    await hasEnded(pid);
  });
  await Promise.all(stops);
}

/** No event tells of the end of a process that is not our child. */
async function hasEnded(pid: number): Promise<boolean> {
  for (let waited = 0; waited < GRACE_MS && isAlive(pid); waited += 10) await sleep(10);
  return !isAlive(pid);
}
