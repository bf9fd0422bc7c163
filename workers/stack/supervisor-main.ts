/** The supervisor's process: one per home. Its argument is the number of workers to begin with. */

import { statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { Home, problemOf } from '../../engine/base/index.ts';
import { identityOf } from '../../engine/store/index.ts';
import { claim } from '../processes/claim.ts';
import { HOME_CHECK_MS, homeDeletion } from '../processes/home-watch.ts';
import { openLog } from '../processes/log.ts';
import { LISTENING, receive, send, supervisorDirectory } from './control.ts';
import { recordedStore } from './store-record.ts';
import { Supervisor } from './supervisor.ts';

async function main(): Promise<void> {
  const home = Home.of(process.env);
  const store = recordedStore(home);
  const log = openLog(home, 'supervisor');
  process.on('uncaughtExceptionMonitor', (error) => log.fatal(error));
  // Whoever started this process stops reading, or is killed.
  process.stdout.on('error', () => {});

  identityOf(home);
  const isHomeDeleted = homeDeletion(home);
  const callers = new Set<Socket>();
  const held = await claim(supervisorDirectory(home), (socket) => {
    callers.add(socket.once('close', () => callers.delete(socket)));
    serve(socket).catch((error) => send(socket, { problem: problemOf(error) }));
  });
  process.stdout.write(LISTENING);
  if (!held) return;

  log.info({ store: store.mode }, 'started');
  const supervisor = new Supervisor(home, store, log, isHomeDeleted);
  const socketFile = join(supervisorDirectory(home), String(held.epoch));
  const socketInode = () => statSync(socketFile, { throwIfNoEntry: false })?.ino;
  const ownInode = socketInode();
  // With its socket deleted, nobody could stop this stack, and the next command would start a second one.
  const hasLostFiles = () => isHomeDeleted() || socketInode() !== ownInode;
  let stopping = false;
  const started = supervisor.redisReady().then(() => {
    if (stopping) return;
    supervisor.setWorkers(Number(process.argv[2]));
    supervisor.web.resume();
  });
  // The caller's `ready` gets the reason, and then stops the stack. This covers a caller who has gone.
  started.catch(() => setTimeout(stop, HOME_CHECK_MS, 'Redis does not start'));

  async function serve(socket: Socket): Promise<void> {
    const request = await receive(socket);
    // The sockets of a long home are elsewhere, so a new home's first command may arrive here.
    if (hasLostFiles()) return stop('its files are gone');
    if (request?.ask === 'stop') {
      if (request.replacing) for (const caller of callers) if (caller !== socket) send(caller, { replaced: true });
      return stop(request.replacing ? 'another install takes over' : 'asked to');
    }
    if (request?.ask === 'ready') {
      await started;
      await supervisor.redisReady();
      if (stopping) return;
      if (request.workers !== undefined) supervisor.setWorkers(request.workers);
      // New workers have their pids a moment later.
      await new Promise(setImmediate);
    }
    if (request?.ask === 'web') {
      await started;
      await supervisor.web.obey(request.order);
    }
    const notices = request?.ask === 'ready' ? supervisor.notices.splice(0) : [];
    if (request) send(socket, { status: supervisor.status(), notices });
  }

  async function stop(reason: string): Promise<void> {
    if (stopping) return;
    stopping = true;
    await (hasLostFiles() ? supervisor.kill() : supervisor.stop());
    if (!isHomeDeleted()) log.info({ reason }, 'stopped');
    process.exit(0);
  }

  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, stop);
  setInterval(() => hasLostFiles() && stop('its files are gone'), HOME_CHECK_MS);
}

main().catch((error) => {
  process.stderr.write(`${problemOf(error).message}\n`);
  process.exit(1);
});
