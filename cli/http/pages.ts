/** The dashboard's built files. They hold no data, so they are sent to anybody. */

import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { type Context, Hono } from 'hono';
import { programPath } from '../../adapters/common/programs.ts';
import { messageOf, SquadError } from '../../engine/base/index.ts';
import { refuse } from './locks.ts';

/** The page finds its own view from the address, so each of these, and all below it, gets index.html. */
const SECTIONS = ['jobs', 'subagents', 'plans', 'runs', 'start', 'schedules', 'usage', 'browsers', 'sign-in'];
/** One name, with nothing that could lead out of its folder. */
const ASSET_NAME = /^\/assets\/(\w[\w.-]*)$/;

export function pageRoutes(
  isSignedIn: (c: Context) => boolean,
  directory = join(dirname(programPath('squad')), 'web'),
): Hono {
  const routes = new Hono();
  routes.get(
    '/assets/*',
    (c, next) => {
      const name = ASSET_NAME.exec(c.req.path)?.[1];
      if (!name) return next();
      return serveStatic({ path: join(directory, 'assets', name), precompressed: true, onFound: keepForGood })(c, next);
    },
    (c) => refuse(c, 404, 'not_found', 'There is no such file.', 'Reload the page: Squad may have been upgraded.'),
  );
  routes.on('GET', ['/', ...SECTIONS.map((section) => `/${section}/*`)], async (c) => {
    const page = await readIndex(directory);
    c.header('Cache-Control', 'no-store');
    if (isSignedIn(c)) return c.html(page);
    return c.html(page, 401, { 'WWW-Authenticate': 'Bearer' });
  });
  return routes;
}

/** An asset's name has the hash of its content. */
function keepForGood(_path: string, c: Context): void {
  c.header('Cache-Control', 'public, max-age=31536000, immutable');
  c.header('Vary', 'Accept-Encoding');
}

function readIndex(directory: string): Promise<string> {
  return readFile(join(directory, 'index.html'), 'utf8').catch((error) => {
    const message = `The dashboard's pages cannot be read: ${(error as NodeJS.ErrnoException).code ?? messageOf(error)}`;
    throw new SquadError('adapter_unavailable', message, 'Install Squad again, or in a checkout run `npm run build`.');
  });
}
