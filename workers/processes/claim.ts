/**
 * One live owner per directory, decided by who listens on its highest-numbered socket. The kernel frees the claim
 * when the owner dies. Replacing one fixed socket (probe, unlink, listen) would let two racers both win; a hard link
 * to the next number can be made only once.
 */

import { randomBytes } from 'node:crypto';
import { chmodSync, linkSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { SANDBOX_HINT, SquadError } from '../../engine/base/index.ts';

export interface Claim {
  server: Server;
  /** Rises with each new owner. */
  epoch: number;
}

/** Becomes the directory's owner, or gives undefined if it has a live one. Closing the server gives the claim up. */
export async function claim(directory: string, onConnection: (socket: Socket) => void): Promise<Claim | undefined> {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const draft = join(directory, `t${randomBytes(4).toString('hex')}`);
  const server = createServer((socket) => onConnection(socket.on('error', () => {})));
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(draft, resolve));
  try {
    chmodSync(draft, 0o600);
    for (;;) {
      const latest = latestEpoch(directory);
      const owner = await dial(directory, latest);
      if (owner) {
        owner.destroy();
        server.close();
        return undefined;
      }
      const epoch = latest + 1;
      // A racer that slept may link a number that was already used and cleared away, so look again afterwards.
      if (!link(draft, join(directory, String(epoch))) || latestEpoch(directory) !== epoch) continue;
      for (const older of epochs(directory)) if (older < epoch) rmSync(join(directory, String(older)), { force: true });
      return { server, epoch };
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Runs `work` as the directory's owner, or gives undefined if it has a live one. */
export async function ifFree<T>(directory: string, work: () => Promise<T>): Promise<{ value: T } | undefined> {
  const waiters = new Set<Socket>();
  const held = await claim(directory, (socket) => waiters.add(socket));
  try {
    return held && { value: await work() };
  } finally {
    held?.server.close();
    for (const waiter of waiters) waiter.destroy();
  }
}

/** Runs `work` as the directory's owner, after whoever came first. The kernel frees the turn of a caller who dies. */
export async function inTurn<T>(directory: string, work: () => Promise<T>): Promise<T> {
  for (;;) {
    const done = await ifFree(directory, work);
    if (done) return done.value;
    await turnEnded(directory);
  }
}

/** Waits until the directory's owner, if it has one, has ended its turn. */
export async function turnEnded(directory: string): Promise<void> {
  const holder = await connectToOwner(directory);
  if (holder) await closed(holder);
}

/** Connects to the directory's live owner, if it has one. */
export function connectToOwner(directory: string): Promise<Socket | undefined> {
  return dial(directory, latestEpoch(directory));
}

function dial(directory: string, epoch: number): Promise<Socket | undefined> {
  if (epoch === 0) return Promise.resolve(undefined);
  return new Promise((resolve, reject) => {
    const socket = connect(join(directory, String(epoch)), () => resolve(socket));
    socket.on('error', (error: NodeJS.ErrnoException) => {
      // Anything else, such as a full backlog or no descriptors left, does not show that the owner is dead.
      if (['ECONNREFUSED', 'ENOENT', 'ECONNRESET'].includes(error.code ?? '')) resolve(undefined);
      else reject(error.code === 'EPERM' ? sandboxed(directory) : error);
    });
  });
}

function sandboxed(directory: string): SquadError {
  return new SquadError(
    'store_unavailable',
    `This process may not connect to Squad's socket in ${directory}.`,
    SANDBOX_HINT,
  );
}

function epochs(directory: string): number[] {
  try {
    return readdirSync(directory).map(Number).filter(Number.isInteger);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw error;
  }
}

function latestEpoch(directory: string): number {
  return Math.max(0, ...epochs(directory));
}

function link(from: string, to: string): boolean {
  try {
    linkSync(from, to);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

export function closed(socket: Socket): Promise<void> {
  if (socket.closed) return Promise.resolve();
  return new Promise((resolve) => socket.resume().once('close', () => resolve()));
}
