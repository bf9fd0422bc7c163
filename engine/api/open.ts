import { type Clock, SYSTEM_CLOCK } from '../base/clock.ts';
import type { Home } from '../base/home.ts';
import { COMMAND } from '../commands/kind.ts';
import { Engine } from '../core/engine.ts';
import type { Features } from '../core/features.ts';
import type { Ports } from '../model/ports.ts';
import { CHECK, INTEGRATE, PLAN } from '../plans/kinds.ts';
import type { RedisConnection } from '../store/connection.ts';
import { registerHost } from '../store/hosts.ts';
import { bringFormatUpToDate, checkFormat } from '../store/migration.ts';
import { Store } from '../store/store.ts';
import { CLOSE } from '../turns/kinds/close.ts';
import { SPAWN } from '../turns/kinds/spawn.ts';
import { SYNC } from '../turns/kinds/sync.ts';
import { TURN } from '../turns/kinds/turn.ts';

/** Every feature, as core is told of it. A new kind of job is one line here. */
const FEATURES: Features = {
  kinds: { turn: TURN, spawn: SPAWN, close: CLOSE, sync: SYNC, check: CHECK, integrate: INTEGRATE, command: COMMAND },
  parents: { plan: PLAN },
};

interface OpenOptions {
  clock?: Clock;
  /** The engine cannot write, and leaves a store of an older format as it is, since older workers may be using it. */
  onlyReads?: boolean;
}

/** An engine on this connection. It migrates a store of an older format, and refuses one of a newer. */
export async function openEngine(
  redis: RedisConnection,
  home: Home,
  ports: Ports,
  options: OpenOptions = {},
): Promise<Engine> {
  const store = new Store(redis, options.clock ?? SYSTEM_CLOCK);
  try {
    await (options.onlyReads ? checkFormat(redis) : bringFormatUpToDate(store));
    const engine = new Engine(store, home, await registerHost(store, home), ports, FEATURES);
    return options.onlyReads ? engine.forReading() : engine;
  } catch (error) {
    store.close();
    throw error;
  }
}
