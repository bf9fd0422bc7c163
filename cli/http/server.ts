import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { type RedisAddress, watchStore } from '../../client/engine.ts';
import { type Home, inWords, messageOf, problemOf, SquadError } from '../../engine/base/index.ts';
import { version } from '../../package.json';
import { boardRoutes } from './board.ts';
import { limitedBody, type Served } from './body.ts';
import { BrowserLock } from './browser-lock.ts';
import { browserRoutes, signInRoute } from './browser-routes.ts';
import { compressJson, protectiveHeaders, uncachedJson } from './headers.ts';
import { BOARD_PATH, credentialsRequired, hasToken, isLoopback, refuse, sameSiteOnly } from './locks.ts';
import { pageRoutes } from './pages.ts';
import { wordingFor } from './route-table.ts';
import { httpStatusOf } from './statuses.ts';

export interface ServerOptions {
  address: RedisAddress;
  /** Where to learn a new password, should the store's change while this serves. */
  addressNow?(): RedisAddress | undefined;
  host: string;
  /** 0 takes any free port. */
  port: number;
  /** The address at which the user's own tunnel or proxy shows it. */
  publicUrl?: string;
  /** Without one, anybody on this machine gets in. */
  token?: string;
  /** Without it, there are only the board and the health check. */
  api?: Hono<Served>;
  /** With `api`, it adds the dashboard, for the browsers that are signed in to this home. */
  home?: Home;
  /** The folder of the dashboard's built pages. The default is the package's own. */
  pages?: string;
}

export interface RunningServer {
  /** Such as `http://127.0.0.1:28771`. */
  origin: string;
  port: number;
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { address, addressNow, host, port, publicUrl, token, api, home, pages } = options;
  if (!token && publicUrl) {
    throw new SquadError(
      'config_invalid',
      'Squad will not answer at server.public_url without its token: whoever reaches that address could get in.',
      'Set server.auth to true, or remove server.public_url.',
    );
  }
  if (!token && !isLoopback(host)) {
    throw new SquadError(
      'config_invalid',
      `Squad will not listen on ${host} without its token: other machines could get in.`,
      'Set server.auth to true, or server.host to 127.0.0.1.',
    );
  }
  const store = await watchStore(address, addressNow);

  const app = new Hono<Served>();
  const browsers = api && home && new BrowserLock(home);
  app.use(protectiveHeaders, sameSiteOnly(host, publicUrl));
  app.use('/v1/*', compressJson, uncachedJson);
  app.use('/web/*', uncachedJson);
  // These come before the credentials are asked for, since they are how a browser gets them.
  if (browsers) {
    if (token) app.route('/', signInRoute(browsers, publicUrl));
    app.route(
      '/',
      pageRoutes((c) => !token || hasToken(c, token) || browsers.ofCookie(c) !== undefined, pages),
    );
  }
  if (token) app.use(credentialsRequired(token, browsers));
  app.use(limitedBody);
  if (browsers) app.route('/', browserRoutes(browsers));
  else app.get('/', (c) => c.redirect(BOARD_PATH));
  app.get(`${BOARD_PATH}/`, (c) => c.redirect(BOARD_PATH));
  app.get('/v1/health', async (c) => {
    const ok = await store.answers();
    return c.json({ ok, version, db_ok: ok }, ok ? 200 : 503);
  });
  app.route(BOARD_PATH, boardRoutes(store));
  if (api) app.route('/', api);
  const hint = api ? '/v1/openapi.json lists them.' : `This serves only ${BOARD_PATH}; \`squad serve\` has the API.`;
  app.notFound((c) => refuse(c, 404, 'not_found', 'There is no such route.', hint));
  app.onError((error, c) => {
    const problem = inWords(problemOf(error), wordingFor(c));
    return c.json({ error: problem }, httpStatusOf(problem.code));
  });

  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    store.close();
    throw new SquadError(
      'config_invalid',
      `Squad cannot listen on ${host}, port ${port}: ${messageOf(error)}`,
      'Choose another port with --port or server.port, or another address with server.host.',
    );
  }
  const taken = (server.address() as AddressInfo).port;
  return {
    origin: `http://${reachableName(host)}:${taken}`,
    port: taken,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
      store.close();
    },
  };
}

function reachableName(host: string): string {
  if (host === '0.0.0.0') return '127.0.0.1';
  if (host === '::') return '[::1]';
  return isIPv6(host) ? `[${host}]` : host;
}
