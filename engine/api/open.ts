import { type Clock, type Home, SYSTEM_CLOCK } from '../base/index.ts';
import { COMMAND } from '../commands/index.ts';
import { Engine, type Features } from '../core/index.ts';
import type { Ports } from '../model/index.ts';
import { CHECK, INTEGRATE, PLAN } from '../plans/index.ts';
import { SCHEDULE } from '../schedules/index.ts';
import { bringFormatUpToDate, checkFormat, type RedisConnection, registerHost, Store } from '../store/index.ts';
import { CLOSE, SPAWN, SYNC, TURN } from '../turns/index.ts';
import { RUN, WORKFLOW } from '../workflows/index.ts';

/** Every feature, as core is told of it. A new kind of job is one line here. */
const FEATURES: Features = {
  kinds: {
    turn: TURN,
    spawn: SPAWN,
    close: CLOSE,
    sync: SYNC,
    check: CHECK,
    integrate: INTEGRATE,
    command: COMMAND,
    workflow: WORKFLOW,
  },
  parents: { plan: PLAN, workflow: RUN },
  lookouts: { schedule: SCHEDULE },
};

interface OpenOptions {
  clock?: Clock;
  /** The engine cannot write, and leaves a store of an older format as it is, since older workers may be using it. */
  onlyReads?: boolean;
}

/** Opens an engine on this connection. It migrates a store of an older format, and refuses one of a newer. */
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
