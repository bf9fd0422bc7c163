import { fork } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Program, programPath } from '../../adapters/common/programs.ts';
import { type Home, SquadError } from '../../engine/base/index.ts';
import { FORMAT_VERSION } from '../../engine/store/index.ts';
import { OWN_INSTALL } from '../processes/install.ts';
import { type Log, openLog } from '../processes/log.ts';
import { ownEnvironment } from '../processes/own-environment.ts';
import type { StackStatus } from './control.ts';
import { onFrozen } from './heartbeat.ts';
import { KeptProcess } from './kept-process.ts';
import { answersPing, REDIS_GRACE_MS, spawnRedis } from './redis/private-server.ts';
import { addressOf, type ChosenStore } from './store-record.ts';
import { WebServer } from './web-server.ts';

const WORKER_GRACE_MS = 5000;
const PING_EVERY_MS = 10;

/** Keeps one home's private Redis, its workers and the dashboard's server running. */
export class Supervisor {
  /** What the next command should tell its user. */
  readonly notices: string[] = [];
  readonly web: WebServer;
  private readonly redis?: KeptProcess;
  private readonly workers: KeptProcess[] = [];
  private readonly leaving: Promise<void>[] = [];

  constructor(
    private readonly home: Home,
    private readonly store: ChosenStore,
    private readonly log: Log,
    private readonly isHomeDeleted: () => boolean,
  ) {
    this.web = new WebServer(home, (args) => this.forkChild('web-server', args), log.child({ name: 'web' }));
    if (store.mode === 'private') {
      this.redis = new KeptProcess(() => this.startRedis(store.program), openLog(home, 'redis'));
    }
  }

  /** Waits out a restart, or the loading of data. Throws if the server refuses to start. */
  async redisReady(): Promise<void> {
    // An earlier failure may have been mended since, as when a full disk has room again.
    this.redis?.retryNow();
    // Without a pid, whatever answers is an orphan that is being stopped.
    while (this.redis && !(this.redis.pid && (await answersPing(this.home)))) {
      if (this.redis.failure) {
        throw new SquadError(
          'store_unavailable',
          `The private Redis does not start: ${this.redis.failure}`,
          `See ${this.home.path('logs', 'redis.log')}. Its data is untouched, in ${this.home.path('redis', 'data')}.`,
        );
      }
      await sleep(PING_EVERY_MS);
    }
  }

  setWorkers(count: number): void {
    this.leaving.push(...this.workers.splice(count).map((worker) => worker.stop(WORKER_GRACE_MS)));
    while (this.workers.length < count) {
      this.workers.push(new KeptProcess(() => this.forkChild('worker'), this.log.child({ name: 'worker' })));
    }
  }

  status(): StackStatus {
    return {
      supervisor: { pid: process.pid },
      redis: { mode: this.store.mode, address: addressOf(this.home, this.store), pid: this.redis?.pid },
      workers: this.workers.flatMap(({ pid }) => (pid ? [{ pid }] : [])),
      wantedWorkers: this.workers.length,
      install: OWN_INSTALL,
      format: FORMAT_VERSION,
      web: this.web.status(),
    };
  }

  /** Workers go first, because they need Redis to hand their jobs back. */
  async stop(): Promise<void> {
    this.setWorkers(0);
    await Promise.all([...this.leaving, this.web.close()]);
    await this.redis?.stop(REDIS_GRACE_MS);
  }

  /** For a stack whose files are gone. In an orderly stop, Redis would remove the socket of the next stack's Redis. */
  async kill(): Promise<void> {
    await Promise.all([this.web.close(0), ...[...this.workers, this.redis].map((child) => child?.stop(0))]);
  }

  private async startRedis(program: string) {
    this.checkHome();
    return spawnRedis(this.home, program, (notice) => {
      this.log.warn(notice);
      this.notices.push(notice);
    });
  }

  /** The closing of the IPC channel tells the child that its supervisor is gone. */
  private async forkChild(program: Program, args: string[] = []) {
    this.checkHome();
    const child = fork(programPath(program), args, {
      env: ownEnvironment(this.home),
      execArgv: [],
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    });
    onFrozen(child, () => {
      this.log.warn({ child: child.pid }, `a ${program} is frozen, and is replaced`);
      child.kill('SIGKILL');
    });
    return child;
  }

  /** A process started now would make the home again, or meddle with a new one at the same path. */
  private checkHome(): void {
    if (this.isHomeDeleted()) throw new Error(`${this.home.root} was deleted`);
  }
}
