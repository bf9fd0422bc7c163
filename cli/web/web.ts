/** `squad web` and `squad web stop`. */

import { join } from 'node:path';
import { isRepositoryRoot, repositoryOf, SquadError } from '../../engine/base/index.ts';
import { type Config, loadHomeConfig, readWebRecord, removeWebRecord } from '../../engine/config/index.ts';
import { refuseSubagent } from '../../engine/model/index.ts';
import { listForeground } from '../../workers/stack/foreground.ts';
import { orderWeb } from '../../workers/stack/supervisor-link.ts';
import { openInBrowser } from '../http/browser.ts';
import { homeServerOptions, settingsDigest } from '../http/settings.ts';
import { LINK_LASTS_MINUTES, signInLink } from '../http/sign-in-links.ts';
import { wholeFlag } from '../invocation/flags.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { isTerminal } from '../terminal/paint.ts';
import { qrCode } from './qr-code.ts';

interface WebFlags {
  open: boolean;
  phone?: boolean;
  port?: string;
}

/** A server that has the dashboard. `servePid` is set if it is a `squad serve`, and not the supervisor's. */
interface Dashboard {
  origin: string;
  auth: boolean;
  publicUrl?: string;
  servePid?: number;
}

export async function web(invocation: Invocation, flags: WebFlags) {
  const { home, env, out } = invocation;
  refuseSubagent(invocation.caller, 'open the dashboard');
  const port = wholeFlag('--port', flags.port, 65_535);
  const { server } = loadHomeConfig(home, env);
  const phoneOrigin = flags.phone ? publicOrigin(invocation, server) : undefined;
  const dashboard = await reachDashboard(invocation, server, port);
  if (phoneOrigin && dashboard.publicUrl !== server.public_url) {
    throw new SquadError(
      'config_invalid',
      `The \`squad serve\` that runs (pid ${dashboard.servePid}) was started before server.public_url had this value.`,
      'Stop it or start it again, and then run `squad web --phone`.',
    );
  }

  const origin = phoneOrigin ?? dashboard.origin;
  const repository = repositoryOf(invocation.caller.cwd);
  const project = isRepositoryRoot(repository) ? repository : undefined;
  const newLink = () => (dashboard.auth ? signInLink(home, origin, project) : origin);
  const url = newLink();
  const onTerminal = isTerminal(process.stdout, env);
  out.result({ url, origin }, () => {
    out.line(url);
    if (flags.phone) process.stdout.write(qrCode(url, onTerminal));
    // The browser gets a link of its own, so that the printed one still works in another.
    else if (flags.open && onTerminal) openInBrowser(join(home.signInDirectory, 'open.html'), env, newLink());
    explain(invocation, dashboard, phoneOrigin);
  });
}

function explain({ out }: Invocation, { origin, auth, servePid }: Dashboard, phoneOrigin?: string): void {
  if (auth)
    out.note(
      `The link signs one browser in, within ${LINK_LASTS_MINUTES} minutes. Whoever uses it can run code as you.`,
    );
  else out.note('server.auth is false: anybody on this machine gets in.', 'yellow');
  if (phoneOrigin) out.note(`Your tunnel or proxy must pass ${phoneOrigin} on to ${origin}.`);
  if (servePid) out.note(`The dashboard is at ${origin} for as long as \`squad serve\` (pid ${servePid}) runs.`);
  else out.note(`The dashboard stays up at ${origin} whenever Squad runs. \`squad web stop\` ends that.`);
}

function publicOrigin({ home }: Invocation, { public_url }: Config['server']): string {
  if (!public_url) {
    throw new SquadError(
      'config_invalid',
      'A phone needs an address at which it can reach Squad, and server.public_url is not set.',
      `Put a tunnel or a TLS proxy of your own in front of the dashboard, and add \`server: { public_url: https://… }\` to ${home.path('config.yml')}.`,
    );
  }
  const { origin, pathname } = new URL(public_url);
  if (/^\/*$/.test(pathname)) return origin;
  throw new SquadError(
    'config_invalid',
    `The dashboard cannot be served below a path, and server.public_url has ${pathname}.`,
    'Give Squad a host name or a port of its own.',
  );
}

/** Starts the stack if need be. Uses a running `squad serve`, unless the supervisor has a server already. */
async function reachDashboard(invocation: Invocation, server: Config['server'], port?: number): Promise<Dashboard> {
  const { home } = invocation;
  const stack = await invocation.local().stack();
  const [kept, foreground] = await Promise.all([orderWeb(home, { action: 'find' }), listForeground(home)]);
  const serve = foreground.find(({ dashboard }) => dashboard);
  if (serve?.url && serve.dashboard && !(kept && 'url' in kept)) {
    return { origin: serve.url, ...serve.dashboard, servePid: serve.pid };
  }
  const settings = settingsDigest(homeServerOptions(home, server, stack.address));
  const started = await orderWeb(home, { action: 'start', port, settings });
  if (started && 'url' in started) return { origin: started.url, auth: server.auth, publicUrl: server.public_url };
  throw new SquadError('store_unavailable', "Squad stopped while the dashboard's server started.", 'Try again.');
}

export async function stop(invocation: Invocation) {
  const { home, out } = invocation;
  refuseSubagent(invocation.caller, 'stop the dashboard');
  const wasWanted = readWebRecord(home) !== undefined;
  await orderWeb(home, { action: 'stop' });
  // There may be no supervisor to do this.
  removeWebRecord(home);
  const serve = (await listForeground(home)).find(({ dashboard }) => dashboard);
  out.result({ stopped: wasWanted }, () => {
    out.line(wasWanted ? 'The dashboard has stopped. Jobs go on.' : 'The dashboard was not kept running.');
    if (serve) out.note(`\`squad serve\` (pid ${serve.pid}) still serves it at ${serve.url}.`);
  });
}
