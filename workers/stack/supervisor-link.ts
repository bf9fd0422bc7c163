/** A command's side of the supervisor's socket: asking, starting and stopping. */

import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { readJsonLines } from '../../adapters/process/lines.ts';
import { within } from '../../adapters/process/within.ts';
import { type Home, SquadError } from '../../engine/base/index.ts';
import { closed, connectToOwner } from '../processes/claim.ts';
import { isAlive } from '../processes/tree.ts';
import {
  type Farewell,
  type Reply,
  type Request,
  type StackStatus,
  send,
  supervisorDirectory,
  type WebOrder,
  type WebStatus,
} from './control.ts';
import { launchSupervisor } from './launch.ts';
import { stopOrphanedRedis } from './redis/private-server.ts';

/** Long enough for Redis to load a large store, or for an orphaned one to be stopped first. */
const ANSWER_TIMEOUT_MS = 30_000;
const LAUNCH_TRIES = 3;

export interface SupervisorAnswer {
  socket: Socket;
  status: StackStatus;
  notices: string[];
  /** Settles when the socket closes, with whether the supervisor said that another takes its place. */
  ended: Promise<{ replaced: boolean }>;
}

/** Undefined if there is no supervisor, or if it goes without answering. */
export async function ask(home: Home, request: Request): Promise<SupervisorAnswer | undefined> {
  const socket = existsSync(home.root) ? await connectToOwner(supervisorDirectory(home)) : undefined;
  if (!socket) return undefined;
  send(socket, request);
  let replaced = false;
  const replied = new Promise<Reply | undefined>((resolve) => {
    readJsonLines<Reply | Farewell>(socket, (message) => {
      if ('replaced' in message) replaced = true;
      else resolve(message);
    });
    socket.once('close', () => resolve(undefined));
  });
  const ended = closed(socket).then(() => ({ replaced }));
  const reply = await within(ANSWER_TIMEOUT_MS, replied);
  if (reply && 'status' in reply) return { socket, status: reply.status, notices: reply.notices ?? [], ended };
  const gone = socket.destroyed;
  socket.destroy();
  if (reply) throw new SquadError(reply.problem.code, reply.problem.message, reply.problem.hint);
  if (gone) return undefined;
  throw supervisorTrouble(home, 'does not answer');
}

export async function askStatus(home: Home): Promise<StackStatus | undefined> {
  const answer = await ask(home, { ask: 'status' });
  answer?.socket.destroy();
  return answer?.status;
}

/** Gives the state of the dashboard's server after the order. Without a supervisor there is no such server. */
export async function orderWeb(home: Home, order: WebOrder): Promise<WebStatus | undefined> {
  const answer = await ask(home, { ask: 'web', order });
  answer?.socket.destroy();
  return answer?.status.web;
}

/** Starts a stack on the recorded store. The caller holds the turn that `exclusively` gives. */
export async function launch(home: Home, workers: number): Promise<SupervisorAnswer> {
  try {
    for (let tries = 0; tries < LAUNCH_TRIES; tries++) {
      await launchSupervisor(home, workers);
      const answer = await ask(home, { ask: 'ready' });
      if (answer) return answer;
    }
    throw supervisorTrouble(home, 'ends as soon as it starts');
  } catch (error) {
    await stopProcesses(home);
    throw error;
  }
}

/** Ends the supervisor, its workers and the private Redis. With `replacing`, their callers wait for the next ones. */
export async function stopProcesses(home: Home, { replacing = false } = {}): Promise<void> {
  const running = await askStatus(home);
  if (running) {
    await ask(home, { ask: 'stop', replacing });
    // Its socket closes a moment before the process is gone.
    for (let waited = 0; waited < 1000 && isAlive(running.supervisor.pid); waited += 5) await sleep(5);
  }
  await stopOrphanedRedis(home);
}

function supervisorTrouble(home: Home, what: string): SquadError {
  const hint = `See ${home.path('logs')}; supervisor.log also has its pid, should you need to end it.`;
  return new SquadError('store_unavailable', `Squad's supervisor ${what}.`, hint);
}
