/** What is said on the supervisor's socket: one line of JSON each way. The socket closes when the supervisor goes. */

import type { Socket } from 'node:net';
import { readJsonLines } from '../../adapters/process/lines.ts';
import type { Home, Problem } from '../../engine/base/index.ts';
import type { RedisAddress } from '../../engine/store/index.ts';
import { closed } from '../processes/claim.ts';
import type { Install } from '../processes/install.ts';
import type { StoreMode } from './store-record.ts';

export interface StackStatus {
  supervisor: { pid: number };
  redis: { mode: StoreMode; address: RedisAddress; pid?: number };
  workers: { pid: number }[];
  /** How many workers it keeps running. This and the install are absent from the first release's answer. */
  wantedWorkers?: number;
  install?: Install;
  /** The format of the store that its workers use. Without it, that is 1. */
  format?: number;
  /** Absent unless the user has asked for the dashboard, and its server has tried to listen. */
  web?: WebStatus;
}

/** Where the dashboard's server listens, or why it does not. */
export type WebStatus = { pid: number; url: string } | { problem: Problem };

/**
 * `find` only waits for a server that is just starting. `start` keeps a running server if it has these `settings`, which
 * are a digest, and this `port`; without a port, or with 0, any will do.
 */
export type WebOrder = { action: 'find' | 'stop' } | { action: 'start'; port?: number; settings: string };

/**
 * `ready` is answered once Redis answers, `status` at once, and `stop` only by the socket closing. Every release must
 * understand these, since a newer one uses them to replace an older one's supervisor. `web` is answered once its order
 * has been carried out.
 */
export type Request =
  | { ask: 'ready'; workers?: number }
  | { ask: 'status' }
  | { ask: 'stop'; replacing?: boolean }
  | { ask: 'web'; order: WebOrder };
export type Reply = { status: StackStatus; notices?: string[] } | { problem: Problem };
/** The last word to those still connected, from a supervisor whose successor will use the same store. */
export type Farewell = { replaced: true };

/** The supervisor prints this when its socket can be dialled. */
export const LISTENING = 'listening\n';

export const supervisorDirectory = (home: Home) => home.socketPath('supervisor');

export function send(socket: Socket, message: Request | Reply | Farewell): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** The caller's request, or undefined if the caller goes first. */
export function receive(socket: Socket): Promise<Request | undefined> {
  return new Promise((resolve) => {
    readJsonLines<Request>(socket, resolve);
    closed(socket).then(() => resolve(undefined));
  });
}
