/** `squad serve` and `squad board`. */

import { once } from 'node:events';
import { LocalClient } from '../../client/local.ts';
import { SquadError } from '../../engine/base/index.ts';
import { loadHomeConfig, readWebRecord } from '../../engine/config/index.ts';
import { type Foreground, listForeground } from '../../workers/stack/foreground.ts';
import { composeService } from '../../workers/stack/redis/compose.ts';
import { orderWeb } from '../../workers/stack/supervisor-link.ts';
import { apiRoutes } from '../http/api.ts';
import { openInBrowser } from '../http/browser.ts';
import { type RunningServer, startServer } from '../http/server.ts';
import { homeServerOptions } from '../http/settings.ts';
import { boardLink } from '../http/token.ts';
import { wholeFlag } from '../invocation/flags.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { isTerminal } from '../terminal/paint.ts';
import { inForeground } from './foreground.ts';

const LINK_LASTS_MS = 24 * 3600_000;

interface ServeFlags {
  host?: string;
  port?: string;
}

async function serverOptions(invocation: Invocation, flags: ServeFlags) {
  const { home, env } = invocation;
  const { server } = loadHomeConfig(home, env);
  const port = wholeFlag('--port', flags.port, 65_535) ?? server.port;
  const stack = await invocation.local().stack();
  return { ...homeServerOptions(home, server, stack.address), host: flags.host || server.host, port };
}

async function untilStopped(
  { home }: Invocation,
  server: RunningServer,
  announce: () => void,
  what: Foreground = {},
): Promise<void> {
  try {
    await inForeground(home, { ...what, url: server.origin }, async (stopping) => {
      announce();
      if (!stopping.aborted) await once(stopping, 'abort');
    });
  } finally {
    await server.close();
  }
}

export function serve(invocation: Invocation, flags: ServeFlags) {
  return serveWith(invocation, flags, {});
}

export async function serveWith(
  invocation: Invocation,
  flags: ServeFlags,
  what: Foreground,
  listening?: (url: string) => void,
) {
  const { home, env, out } = invocation;
  // An engine ends with its supervisor. The server outlives both, so the next request starts them again.
  const client = new LocalClient(home, { env, notify: (text) => out.note(text), reconnects: true });
  const options = await serverOptions(invocation, flags);
  await refuseDashboardPort(invocation, options);
  const server = await startServer({ ...options, api: apiRoutes(client), home });
  const dashboard = { auth: options.token !== undefined, publicUrl: options.publicUrl };
  const announce = () => {
    listening?.(server.origin);
    out.result({ url: server.origin, pid: process.pid }, () => {
      out.line(server.origin);
      if (options.token) out.note(`Requests need the bearer token in ${home.path('token')}.`);
      else out.note('server.auth is false: anybody on this machine gets in.', 'yellow');
      out.note(
        '/v1/openapi.json lists the routes, `squad web` opens the dashboard, and `squad board` Bull Board. Ctrl-C stops serving; jobs go on.',
      );
    });
  };
  await untilStopped(invocation, server, announce, { ...what, dashboard }).finally(() => client.close());
}

/** The origin of the server that `squad web` has left running. One that is just starting with the stack is waited for. */
async function dashboardOrigin({ home }: Invocation): Promise<string | undefined> {
  const web = readWebRecord(home) && (await orderWeb(home, { action: 'find' }));
  return web && 'url' in web ? web.url : undefined;
}

async function refuseDashboardPort(invocation: Invocation, { port }: { port: number }): Promise<void> {
  const origin = await dashboardOrigin(invocation);
  if (!origin || readWebRecord(invocation.home)?.port !== port) return;
  throw new SquadError(
    'config_invalid',
    `Port ${port} is held by the server of \`squad web\`, which has the API and Bull Board too, at ${origin}.`,
    'Use that one, end it with `squad web stop`, or choose another port with --port.',
  );
}

export async function board(invocation: Invocation, flags: { port?: string; open: boolean }) {
  const { home, env, out } = invocation;
  const show = (origin: string, token: string | undefined) => {
    const url = boardLink(origin, token, LINK_LASTS_MS);
    out.result({ url }, () => out.line(url));
    if (flags.open && !out.json && isTerminal(process.stdout, env)) openInBrowser(home.path('board.html'), env, url);
  };
  const options = await serverOptions(invocation, flags);
  const anyPort = flags.port === undefined;
  const running = anyPort ? await runningBoard(invocation, options.token) : undefined;
  if (running) return show(running.origin, running.token);

  await refuseDashboardPort(invocation, options);
  const server = await startServer(options).catch((error) =>
    anyPort ? startServer({ ...options, port: 0 }) : Promise.reject(error),
  );
  await untilStopped(invocation, server, () => {
    show(server.origin, options.token);
    if (!out.json) out.note('Bull Board is served until you press Ctrl-C.');
  });
}

async function runningBoard(invocation: Invocation, token: string | undefined) {
  const origin =
    (await dashboardOrigin(invocation)) ?? (await listForeground(invocation.home)).find(({ url }) => url)?.url;
  if (origin) return { origin, token };
  const stack = await invocation.local().stack();
  const compose = stack.mode === 'compose' ? await composeService(invocation.env, 'board') : undefined;
  return compose && { origin: `http://${compose.endpoint}`, token: compose.secret };
}
