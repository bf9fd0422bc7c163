import { dirname, join } from 'node:path';
import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { HonoAdapter } from '@bull-board/hono';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { programPath } from '../../adapters/common/programs.ts';
import type { StoreWatcher } from '../../client/engine.ts';
import { BOARD_PATH, refuse } from './locks.ts';

/** Bull Board, read-only: a job retried or removed there would no longer match Squad's record of it. */
export function boardRoutes(store: StoreWatcher): Hono {
  const serverAdapter = new HonoAdapter(serveStatic).setBasePath(BOARD_PATH);
  const board = createBullBoard({
    queues: [],
    serverAdapter,
    // The build copies the pages beside the programs.
    options: { uiBasePath: join(dirname(programPath('squad')), 'board'), uiConfig: { boardTitle: 'Squad' } },
  });

  const routes = new Hono();
  routes.use(async (c, next) => {
    if (c.req.method === 'GET' || c.req.method === 'HEAD') return next();
    return refuse(c, 405, 'read_only', 'The board is read-only.', 'Use `squad jobs` to change a job.');
  });
  // A queue appears with the first job for its host and CLI.
  routes.use('/api/*', async (_, next) => {
    board.replaceQueues((await store.queues()).map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })));
    await next();
  });
  return routes.route('/', serverAdapter.registerPlugin());
}
