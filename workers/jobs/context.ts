import type { Logger } from 'pino';
import type { Config } from '../../engine/config/index.ts';
import type { Engine } from '../../engine/core/index.ts';

/** What a worker's processors share. */
export interface WorkerContext {
  engine: Engine;
  log: Logger;
  /** The home's config as it is now. */
  config(): Config;
  /** It is aborted when the worker must hand its jobs over. */
  stopping: AbortSignal;
}
