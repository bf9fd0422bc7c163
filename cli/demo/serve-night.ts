/** `squad demo --night`: makes a night's work in a throwaway home, and serves it until Ctrl-C. */

import { once, setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { captureHostEnvironment } from '../../client/connection.ts';
import type { LocalClient } from '../../client/local.ts';
import { COMMAND_WORDING } from '../../client/wording.ts';
import { SquadError } from '../../engine/base/index.ts';
import { confine } from '../../workers/sandbox/system.ts';
import { apiRoutes } from '../http/api.ts';
import { openInBrowser } from '../http/browser.ts';
import { startServer } from '../http/server.ts';
import { signInLink } from '../http/sign-in-links.ts';
import { homeToken } from '../http/token.ts';
import { wholeFlag } from '../invocation/flags.ts';
import { untilInterrupted } from '../invocation/interrupts.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { EXIT } from '../terminal/exit-codes.ts';
import { isTerminal } from '../terminal/paint.ts';
import { makeNight } from './night/night.ts';
import { nightConfig, nightEnvironment } from './night/setup.ts';
import { inThrowawayFolder, redisProgram, withPrivateStack } from './stage.ts';

export interface NightFlags {
  port?: string;
  open: boolean;
}

export async function serveNight(invocation: Invocation, flags: NightFlags) {
  const { out } = invocation;
  const port = wholeFlag('--port', flags.port, 65_535) ?? 0;
  const program = await redisProgram(invocation);
  if (!program) {
    throw new SquadError(
      'config_invalid',
      'The demo needs a Redis of its own, so that it stays out of your store, and found no program to run.',
      'Install redis-server or valkey-server, and run `squad demo --night` again.',
    );
  }
  return untilInterrupted((signal) =>
    inThrowawayFolder(async (folder, home) => {
      out.note("Making a night's work on mock CLIs. No model is involved: replies are scripted and costs are made up.");
      const env = nightEnvironment(folder, home, invocation.env);
      const sandbox = await confine(home, env, []);
      const hasSandbox = 'wrapper' in sandbox;
      if ('lack' in sandbox)
        out.note(
          `No sandbox can run here (${sandbox.lack}), so the mocks run without one, and the page can start no workflow.`,
          'yellow',
        );

      return withPrivateStack(home, program, nightConfig(folder, home, hasSandbox), async (client) => {
        captureHostEnvironment(home, env);
        // Every job that is waited for listens to the signal.
        setMaxListeners(0, signal);
        // The server comes first, so that a port that is taken is refused before the work is done.
        const server = await serve(client, port);
        try {
          const squadIn = (cwd: string) =>
            client.as({ caller: { cwd, env, isPerson: true }, wording: COMMAND_WORDING });
          await makeNight(squadIn, folder, { hasSandbox, signal });
          announce(invocation, flags, client, server.origin);
          if (!signal.aborted) await once(signal, 'abort');
          return EXIT.done;
        } catch (error) {
          if (signal.aborted) return EXIT.interrupted;
          throw error;
        } finally {
          await server.close();
        }
      });
    }),
  );
}

async function serve(client: LocalClient, port: number) {
  const { home } = client;
  const { address } = await client.stack();
  return startServer({ address, host: '127.0.0.1', port, token: homeToken(home), api: apiRoutes(client), home });
}

function announce({ out, env }: Invocation, flags: NightFlags, { home }: LocalClient, origin: string): void {
  const url = signInLink(home, origin);
  out.result({ url, origin, home: home.root }, () => out.line(url));
  out.note('The link signs one browser in, within five minutes. Ctrl-C removes everything.');
  if (flags.open && !out.json && isTerminal(process.stdout, env))
    openInBrowser(join(home.signInDirectory, 'open.html'), env, signInLink(home, origin));
}
