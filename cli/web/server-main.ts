/**
 * The dashboard's server, as a child of the supervisor: the pages, the API and Bull Board. Its argument, if it has one, is
 * the port. It reports each try to listen, and goes on trying, so that a port which is taken causes no crash loop.
 */

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { LocalClient } from '../../client/local.ts';
import { Home, problemOf } from '../../engine/base/index.ts';
import { loadHomeConfig, webPort } from '../../engine/config/index.ts';
import { sendHeartbeats } from '../../workers/stack/heartbeat.ts';
import type { WebReport } from '../../workers/stack/web-server.ts';
import { apiRoutes } from '../http/api.ts';
import { type RunningServer, startServer } from '../http/server.ts';
import { homeServerOptions, settingsDigest } from '../http/settings.ts';

const RETRY_MS = 2000;
/** How long work that a request has begun, such as an apply, may go on after the server has closed. */
const LINGER_MS = 4000;

/** The callback takes the error of a supervisor that has just died. */
const report = (word: WebReport) => process.send?.(word, () => {});

async function listen(client: LocalClient): Promise<RunningServer> {
  const { home } = client;
  const { server: config } = loadHomeConfig(home, {});
  const options = homeServerOptions(home, config, (await client.stack()).address);
  const port = Number(process.argv[2] ?? webPort(home, config.port));
  const server = await startServer({ ...options, port, api: apiRoutes(client), home });
  const record = { host: config.host, port: server.port, configuredPort: config.port };
  report({ url: server.origin, record, settings: settingsDigest(options) });
  return server;
}

async function main(): Promise<void> {
  sendHeartbeats();
  const stopping = new AbortController();
  const { signal } = stopping;
  // 'disconnect' is the supervisor's death. The next one starts its own server.
  for (const event of ['SIGTERM', 'SIGINT', 'disconnect']) process.on(event, () => stopping.abort());
  if (!process.connected) return;
  const stopped = once(signal, 'abort').then(() => setTimeout(() => process.exit(0), LINGER_MS).unref());

  const client = new LocalClient(Home.of(process.env), { env: {}, notify() {}, reconnects: true, joinsOnly: true });
  let server: RunningServer | undefined;
  while (!server && !signal.aborted) {
    try {
      server = await listen(client);
    } catch (error) {
      report({ problem: problemOf(error) });
      await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    }
  }
  await stopped;
  await server?.close();
  await client.close();
  if (process.connected) process.disconnect?.();
}

void main();
