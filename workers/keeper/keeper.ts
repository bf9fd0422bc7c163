import type { Socket } from 'node:net';
import type { Listener } from '../../adapters/common/adapter.ts';
import { readJsonLines } from '../../adapters/process/lines.ts';
import type { Home } from '../../engine/base/index.ts';
import type { Order, RunOrder } from '../../engine/model/index.ts';
import type { KeeperIdentity } from '../commands/runner.ts';
import { Journals, type JournalWriter } from './journal.ts';
import { KeptCli } from './kept-cli.ts';
import { LateReports } from './late-reports.ts';
import { currentBuild, type KeeperCommand, type KeeperGreeting, PROTOCOL } from './protocol.ts';
import { Run } from './run.ts';
import { ShellRun } from './shell-run.ts';

/** How long a keeper that holds nothing waits for the worker that started it. */
const FIRST_COMMAND_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Checks end the CLI, and a merge or a repair often follows at once. A new keeper would take longer to start. */
const AFTER_CHECKS_MS = 3000;

/**
 * The process that owns one subagent's CLI, or one command. It takes orders from workers over a socket, and writes what
 * happens to a journal. It knows no Redis, so losing Redis or a worker does not touch a running turn.
 */
export class Keeper {
  private readonly greeting: string;
  private readonly journals: Journals;
  private readonly cli: KeptCli;
  private readonly workers = new Set<Socket>();
  private readonly late = new LateReports();
  private readonly owner: KeeperIdentity;
  private run?: Run | ShellRun;
  /** Commands are obeyed one at a time, and none before the last keeper's processes are gone. */
  private obeying: Promise<void>;
  private spareOpening?: Promise<unknown>;
  private lingerMs = 0;
  private idleMs?: number;
  private idleTimer?: NodeJS.Timeout;
  private nudging = false;
  private leaving = false;

  constructor(
    home: Home,
    subagentId: string,
    marker: string,
    cleared: Promise<void>,
    private readonly exit: () => void,
  ) {
    this.greeting = JSON.stringify({
      protocol: PROTOCOL,
      build: currentBuild(),
      pid: process.pid,
      subagent_id: subagentId,
    } satisfies KeeperGreeting);
    this.journals = new Journals(home, subagentId);
    // Apart, so that a CLI that dies while idle takes no running check with it.
    this.owner = { home, subagentId, marker: `${marker}worktree.` };
    this.obeying = cleared;
    const listener: Listener = {
      event: (event) => (this.run instanceof Run ? this.run.event(event) : this.late.add(event)),
      // Outside a run nobody is there to answer, and nothing is granted by default.
      ask: (questions) => (this.run instanceof Run ? this.run.ask(questions) : new Promise(() => {})),
    };
    this.cli = new KeptCli(home, subagentId, `${marker}cli.`, listener, () => this.reviewIdleness());
    this.idleTimer = setTimeout(() => this.leave(), FIRST_COMMAND_MS);
  }

  serve(socket: Socket): void {
    socket.write(`${this.greeting}\n`);
    readJsonLines<KeeperCommand>(socket, (command) => {
      if (!socket.destroyed) this.workers.add(socket);
      this.obeying = this.obeying.then(() => (this.leaving ? undefined : this.obey(command)));
    });
    socket.on('close', () => {
      if (this.workers.delete(socket)) this.obeying = this.obeying.then(() => this.reviewIdleness());
    });
  }

  /** A run in progress is suspended, and its job goes on in the next keeper. */
  leave(): void {
    if (this.leaving) return;
    this.leaving = true;
    void this.obeying.then(async () => {
      await this.stopRun('suspended');
      await this.cli.end();
      this.exit();
    });
  }

  private async obey(command: KeeperCommand): Promise<void> {
    if (command.type === 'leave_if_idle') return this.isIdle() ? this.leave() : undefined;
    if (command.type === 'run' || command.type === 'open') {
      this.idleMs = command.idleMs;
      return command.type === 'run' ? this.startOrAttach(command.order) : this.openSpare(command.order);
    }
    const run = this.run?.order.run === command.run ? this.run : undefined;
    const turn = run instanceof Run ? run : undefined;
    if (command.type === 'answer') turn?.answer(command.ask, command.answers);
    else if (command.type === 'steer') turn?.steer(command.jobId, command.text, command.images);
    else if (command.type === 'hold') turn?.hold(true);
    else if (run) run.stop('cancelled');
    else {
      this.journals.abandon(command.run, { end: 'cancelled', partial: '' });
      this.nudge();
    }
  }

  /** Not awaited, so that the keeper can still be told to leave. If it fails, a run starts the CLI itself and says why. */
  private openSpare(order: RunOrder): void {
    if (this.run) return;
    this.late.takeFor(order.generation);
    this.spareOpening = this.cli
      .open(order, new AbortController().signal)
      .catch(() => {})
      .finally(() => {
        this.spareOpening = undefined;
        this.reviewIdleness();
      });
    this.reviewIdleness();
  }

  private async startOrAttach(order: Order): Promise<void> {
    if (this.run?.order.run === order.run) return this.run instanceof Run ? this.run.hold(false) : undefined;
    // Its job was cancelled while it waited for an answer.
    if (this.run && this.run.order.run < order.run) await this.stopRun('cancelled');
    const journal = this.journals.begin(order.run);
    if (!journal) {
      this.journals.abandon(order.run, { end: 'lost' });
      return this.nudge();
    }
    const run =
      'command' in order ? new ShellRun(order, journal, this.owner, () => this.nudge()) : this.startRun(order, journal);
    this.run = run;
    this.reviewIdleness();
    void run.ended.then(() => {
      if (this.run === run) this.run = undefined;
      this.reviewIdleness();
    });
  }

  private startRun(order: RunOrder, journal: JournalWriter): Run {
    const run = new Run(order, journal, this.cli, this.owner, {
      wrote: () => this.nudge(),
      changed: () => this.reviewIdleness(),
    });
    this.lingerMs = order.chore || order.checks ? AFTER_CHECKS_MS : 0;
    for (const event of this.late.takeFor(order.generation)) run.event(event);
    return run;
  }

  private async stopRun(reason: 'cancelled' | 'suspended'): Promise<void> {
    this.run?.stop(reason);
    await this.run?.ended;
  }

  /** Tells workers that the journal has grown. One that is not reading has a nudge waiting already. */
  private nudge(): void {
    if (this.nudging) return;
    this.nudging = true;
    setImmediate(() => {
      this.nudging = false;
      for (const socket of this.workers) if (socket.writableLength === 0) socket.write('\n');
    });
  }

  private isIdle(): boolean {
    return !this.run || (this.run instanceof Run && this.run.isWaiting);
  }

  private reviewIdleness(): void {
    clearTimeout(this.idleTimer);
    if (!this.isIdle()) return;
    const holdsNothing = !this.run && !this.spareOpening && !this.cli.conversation && this.workers.size === 0;
    this.idleTimer = setTimeout(
      () => this.leave(),
      holdsNothing ? this.lingerMs : Math.min(this.idleMs ?? FIRST_COMMAND_MS, LONGEST_TIMER_MS),
    );
  }
}
