/** Agent Squad's daemon is Squad's stack with `squad serve` beside it. */

import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { programPath } from '../../adapters/common/programs.ts';
import { processCaller } from '../../client/caller.ts';
import { type Home, type Problem, problemOf, SquadError, userHome } from '../../engine/base/index.ts';
import { loadConfig } from '../../engine/config/index.ts';
import { inTurn } from '../../workers/processes/claim.ts';
import { ownEnvironment } from '../../workers/processes/own-environment.ts';
import { isAlive } from '../../workers/processes/tree.ts';
import { listForeground } from '../../workers/stack/foreground.ts';
import { homeToken } from '../http/token.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { down, startStack } from '../stack/lifecycle.ts';
import { serveWith } from '../stack/serve.ts';
import { EXIT } from '../terminal/exit-codes.ts';
import { DaemonFiles } from './daemon-files.ts';

const HEALTH_TIMEOUT_MS = 5000;
const PREPARED = 'SQUAD_DAEMON_PREPARED';

/** What a daemon tells the command that started it. */
type Report = { pid: number; url: string } | { problem: Problem };

async function runningDaemon(home: Home) {
  return (await listForeground(home)).find(({ daemon }) => daemon);
}

export async function start(invocation: Invocation, { foreground }: { foreground?: boolean }) {
  if (foreground) return runInForeground(invocation);
  const { home, env, out } = invocation;
  await prepare(invocation);
  const files = new DaemonFiles(env);
  // Of two that start together, the second waits for the first, and finds its daemon.
  const { pid, url, already_running } = await inTurn(home.socketPath('daemon'), async () => {
    const earlier = await runningDaemon(home);
    return { ...(earlier ?? (await launch(invocation, files))), already_running: earlier !== undefined };
  });
  files.record(pid);
  out.result({ pid, url, already_running, log: files.log }, () =>
    out.line(`The daemon ${already_running ? 'was already running' : 'has started'} at ${url} (pid ${pid}).`),
  );
}

export async function runInForeground(invocation: Invocation) {
  const files = new DaemonFiles(invocation.env);
  const tellStarter = (report: Report) => process.connected && process.send?.(report, () => {});
  try {
    const other = await runningDaemon(invocation.home);
    if (other) {
      const message = `The daemon is already running at ${other.url} (pid ${other.pid}).`;
      throw new SquadError('validation_error', message, 'Stop it with `agent-squad daemon stop`.');
    }
    // `daemon start` has done this already, with the user's environment, which its child lacks.
    if (!process.env[PREPARED]) await prepare(invocation);
    await serveWith(invocation, {}, { daemon: true }, (url) => {
      files.record(process.pid);
      tellStarter({ pid: process.pid, url });
    });
  } catch (error) {
    tellStarter({ problem: problemOf(error) });
    throw error;
  } finally {
    if (files.recordedPid() === process.pid) files.clear();
  }
}

export async function stop(invocation: Invocation) {
  const files = new DaemonFiles(invocation.env);
  await down(invocation);
  const stranger = strangerIn(files);
  if (stranger) invocation.out.note(stranger, 'yellow');
  else files.clear();
}

export async function status({ home, env, out }: Invocation) {
  const files = new DaemonFiles(env);
  const daemon = await runningDaemon(home);
  const health = daemon ? await healthOf(home, daemon.url) : 'unreachable';
  const report = { pidfile: files.pidFile, pid: daemon?.pid ?? null, alive: daemon !== undefined, health };
  out.result({ ...report, url: daemon?.url ?? null }, () => {
    for (const [name, value] of Object.entries({ ...report, url: daemon?.url }))
      out.line(`${name}: ${value ?? 'none'}`);
    if (daemon) return;
    out.note(strangerIn(files) ?? 'Start it with `agent-squad daemon start`. The MCP tools work without it.');
  });
  return health === 'healthy' ? EXIT.done : EXIT.unavailable;
}

async function healthOf(home: Home, url: string | undefined) {
  const headers = { authorization: `Bearer ${homeToken(home)}` };
  const signal = AbortSignal.timeout(HEALTH_TIMEOUT_MS);
  const response = await fetch(`${url}/v1/health`, { headers, signal }).catch(() => undefined);
  if (!response) return 'unreachable';
  return response.ok ? 'healthy' : 'unhealthy';
}

/** Agent Squad's daemon took its port from the file in its directory, so it must be said when that is ignored. */
async function prepare(invocation: Invocation): Promise<void> {
  const { home, env, out } = invocation;
  for (const notice of loadConfig(home, processCaller(home).cwd, env).notices) out.note(notice, 'yellow');
  await startStack(invocation, {});
}

/** Resolves once the daemon listens. */
function launch({ home, env }: Invocation, files: DaemonFiles): Promise<{ pid: number; url: string }> {
  const { log } = files;
  mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
  const output = openSync(log, 'a', 0o600);
  const child = spawn(process.execPath, [programPath('agent-squadd')], {
    cwd: home.root,
    env: { ...ownEnvironment(home), HOME: userHome(env), [PREPARED]: '1' },
    detached: true,
    stdio: ['ignore', output, output, 'ipc'],
  });
  closeSync(output);
  child.unref();
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('disconnect', () => reject(notStarted(undefined, files)));
    child.once('message', (report: Report) => {
      if ('problem' in report) reject(notStarted(report.problem, files));
      else resolve(report);
      if (child.connected) child.disconnect();
    });
  });
}

function notStarted(problem: Problem | undefined, files: DaemonFiles): SquadError {
  if (!problem) return new SquadError('store_unavailable', 'The daemon ended as it started.', `See ${files.log}.`);
  return new SquadError(problem.code, problem.message, strangerIn(files) ?? problem.hint);
}

/** For when this home has no daemon. The pid may be anybody's by now, so it is never signalled. */
function strangerIn(files: DaemonFiles): string | undefined {
  const pid = files.recordedPid();
  if (!pid || !isAlive(pid)) return undefined;
  return `${files.pidFile} names pid ${pid}, which is not this Squad's. If it is Agent Squad's daemon, end it with \`kill ${pid}\`.`;
}
