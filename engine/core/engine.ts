import type { Redis } from 'ioredis';
import type { Cli, Inspection, Model, Place } from '../../adapters/common/adapter.ts';
import { SYSTEM_CLOCK } from '../base/clock.ts';
import type { Home } from '../base/home.ts';
import type { GitPorts } from '../model/git-ports.ts';
import type { Subagent } from '../model/subagent.ts';
import { Feed } from '../store/feed.ts';
import { checkFormat } from '../store/format.ts';
import { registerHost } from '../store/hosts.ts';
import type { Queues } from '../store/queues.ts';
import { reschedule } from '../store/schedule.ts';
import { Store } from '../store/store.ts';
import type { Known, Transaction } from '../store/transaction.ts';
import { announceStatuses } from './subagent-status.ts';

/** What the engine needs done outside Redis. `workers/` supplies it. */
export interface Ports {
  inspect(cli: Cli, place: Place): Promise<Inspection>;
  models(cli: Cli, place: Place): Promise<Model[]>;
  /** The paths that were changed after a commit or a time, whether or not the changes are committed. */
  changedFiles(
    cwd: string,
    env: Record<string, string>,
    since: { commit: string } | { time: number },
  ): Promise<string[]>;
  /** The newest run that a keeper of this subagent has journalled here, and when it last wrote. */
  latestRun(home: Home, subagentId: string): { run: number; at: number } | undefined;
  /** Undefined where there is no repository or no change. */
  changesToReview(
    cwd: string,
    env: Record<string, string>,
    copy: string[],
  ): Promise<{ title: string; diff: string } | undefined>;
  git: GitPorts;
  /** Ends and deletes all that a pruned subagent has on this host. */
  clearAway(home: Home, subagent: Subagent): Promise<void>;
}

/** One process's handle on the store. Operations are functions that take it. */
export class Engine {
  readonly feed: Feed;
  private loadedQueues?: Promise<Queues>;

  private constructor(
    readonly store: Store,
    readonly home: Home,
    readonly host: string,
    readonly ports: Ports,
  ) {
    this.feed = new Feed(store.redis);
  }

  static async open(redis: Redis, home: Home, ports: Ports, clock = SYSTEM_CLOCK): Promise<Engine> {
    try {
      await checkFormat(redis);
      return new Engine(new Store(redis, clock), home, await registerHost(redis, home), ports);
    } catch (error) {
      redis.disconnect();
      throw error;
    }
  }

  /** The time by the engine's clock, for what is decided outside a transaction. */
  now(): number {
    return this.store.clock.now();
  }

  /** Loaded late: BullMQ is slow to import, and commands that only read never need it. */
  queues(): Promise<Queues> {
    this.loadedQueues ??= import('../store/queues.ts').then(({ Queues }) => new Queues(this.store.redis));
    return this.loadedQueues;
  }

  /** Applies one atomic step, then has BullMQ follow it. */
  async transact<T>(step: (tx: Transaction) => Promise<T>, known?: Known[]): Promise<T> {
    const { value, tx } = await this.store.transact(async (tx) => {
      const value = await step(tx);
      await announceStatuses(tx);
      return value;
    }, known);
    // The step is stored, so a failure here must not look like a refusal. The reconciler repeats what is missed.
    await Promise.allSettled([...tx.rescheduled].map((id) => reschedule(this, id)));
    return value;
  }

  close(): void {
    this.store.redis.disconnect();
    this.feed.close();
  }
}
