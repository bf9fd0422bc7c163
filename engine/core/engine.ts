import type { Home } from '../base/index.ts';
import type { Job, Ports } from '../model/index.ts';
import { Feed, type Store, StoreTransaction } from '../store/index.ts';
import type { Features, JobKind, ParentKind } from './features.ts';
import { admitAtOnce } from './line.ts';
import { announceStatuses } from './subagent-status.ts';

/**
 * One process's handle on Squad's records: the store, the events, this host, and the features that are plugged in.
 * Everything that the engine does is a function that takes it.
 */
export class Engine {
  constructor(
    readonly store: Store,
    readonly home: Home,
    readonly host: string,
    readonly ports: Ports,
    readonly features: Features,
    readonly feed = new Feed(store),
  ) {}

  /** The same engine with a store that cannot write. */
  forReading(): Engine {
    return new Engine(this.store.forReading(), this.home, this.host, this.ports, this.features, this.feed);
  }

  /** The time by the engine's clock, for what is decided outside a transaction. */
  now(): number {
    return this.store.clock.now();
  }

  kindOf<J extends Job>(job: J): JobKind<J> {
    return this.features.kinds[job.kind] as JobKind as JobKind<J>;
  }

  /** The feature that drives this job's parent. A parent that is only the turn which delegated it has none. */
  managerOf({ parent }: Job): ParentKind | undefined {
    return parent && this.features.parents[parent.kind];
  }

  /** Makes one atomic change. `step` may run several times, so it must change nothing but through its transaction. */
  transact<T>(step: (tx: Transaction) => Promise<T>): Promise<T> {
    const change = async (tx: Transaction) => {
      const value = await step(tx);
      await admitAtOnce(tx);
      await announceStatuses(tx);
      return value;
    };
    return this.store.transact(() => new Transaction(this), change);
  }

  close(): void {
    this.store.close();
    this.feed.close();
  }
}

/** A transaction of the store that knows its engine, so that a change of a job can reach the job's kind. */
export class Transaction extends StoreTransaction {
  /** The jobs that this change has put in line. */
  readonly linedUp = new Set<Job>();

  constructor(readonly engine: Engine) {
    super(engine.store);
  }
}
