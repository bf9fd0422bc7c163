/** The supervisor's care of the dashboard's server, whose own program is cli/web/server-main.ts. */

import type { ChildProcess } from 'node:child_process';
import { within } from '../../adapters/process/within.ts';
import { type Home, type Problem, SquadError } from '../../engine/base/index.ts';
import { readWebRecord, removeWebRecord, type WebRecord, writeWebRecord } from '../../engine/config/index.ts';
import type { Log } from '../processes/log.ts';
import type { WebOrder, WebStatus } from './control.ts';
import { KeptProcess } from './kept-process.ts';

const GRACE_MS = 5000;
/** Shorter than the time for which a command waits for the supervisor's answer. */
const START_MS = 20_000;

/** What the server tells its supervisor after each try to listen. */
export type WebReport = { url: string; record: WebRecord; settings: string } | { problem: Problem };

export class WebServer {
  private kept?: KeptProcess;
  /** The latest word of the process that runs now. */
  private report?: WebReport;
  /** Settles when that process has first tried to listen, or has ended. */
  private tried: Promise<void> = Promise.resolve();
  private orders: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(
    private readonly home: Home,
    private readonly fork: (args: string[]) => Promise<ChildProcess>,
    private readonly log: Log,
  ) {}

  /** Starts the server if the user has asked for one before. If its port is taken, it waits for that port. */
  resume(): void {
    if (!this.kept && readWebRecord(this.home)) this.launch();
  }

  /** Carries out one order at a time, so that two commands never start two servers. */
  obey(order: WebOrder): Promise<void> {
    const done = this.orders.then(async () => {
      if (order.action === 'stop') {
        await this.end(GRACE_MS);
        return removeWebRecord(this.home);
      }
      await within(START_MS, this.tried);
      if (order.action === 'start') await this.start(order.port, order.settings);
    });
    this.orders = done.catch(() => {});
    return done;
  }

  status(): WebStatus | undefined {
    const { kept, report } = this;
    if (!kept?.pid || !report) return undefined;
    return 'problem' in report ? report : { pid: kept.pid, url: report.url };
  }

  /** Ends the server with its supervisor. The record stays, for the next one. */
  close(graceMs = GRACE_MS): Promise<void> {
    this.isClosed = true;
    return this.end(graceMs);
  }

  private async start(port: number | undefined, settings: string): Promise<void> {
    const current = this.report && 'url' in this.report ? this.report : undefined;
    if (current?.settings === settings && (!port || port === current.record.port)) return;
    await this.end(GRACE_MS);
    this.launch(port);
    await within(START_MS, this.tried);
    const { report } = this;
    if (report && 'url' in report) return;
    await this.end(0);
    // An order that fails leaves things as they were.
    this.resume();
    if (report) throw new SquadError(report.problem.code, report.problem.message, report.problem.hint);
    const hint = `See ${this.home.path('logs', 'supervisor.log')}.`;
    throw new SquadError('store_unavailable', "The dashboard's server did not start.", hint);
  }

  /** `port` counts until the server has listened. From then on the record has the port, also the one that 0 gave. */
  private launch(port?: number): void {
    if (this.isClosed) return;
    let args = port === undefined ? [] : [String(port)];
    const start = () => {
      const started = this.fork(args);
      this.tried = new Promise((resolve) => {
        const follow = (child: ChildProcess) => {
          child.on('message', (report: WebReport | string) => {
            // A heartbeat is a string.
            if (typeof report === 'string') return;
            this.report = report;
            if ('record' in report && this.remember(report.record)) args = [];
            resolve();
          });
          child.once('error', () => resolve());
          child.once('exit', () => {
            this.report = undefined;
            resolve();
          });
        };
        started.then(follow, () => resolve());
      });
      return started;
    };
    this.kept = new KeptProcess(start, this.log);
  }

  /** Tells whether the record was written. It is not for a server that is being stopped. */
  private remember(record: WebRecord): boolean {
    if (!this.kept) return false;
    try {
      writeWebRecord(this.home, record);
      return true;
    } catch (error) {
      // A full disk must not end the supervisor.
      this.log.warn({ err: error }, 'could not record where the server listens');
      return false;
    }
  }

  private async end(graceMs: number): Promise<void> {
    const { kept } = this;
    this.kept = undefined;
    await kept?.stop(graceMs);
  }
}
