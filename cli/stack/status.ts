/** `squad status`, and the same report after `squad up`. */

import { existsSync } from 'node:fs';
import { withoutPassword } from '../../client/engine.ts';
import type { ResultOf } from '../../client/index.ts';
import { readLoad } from '../../client/store-checks.ts';
import { COMMAND_WORDING } from '../../client/wording.ts';
import { type Home, inWords, type Problem, problemOf } from '../../engine/base/index.ts';
import { listKeepers, runsCommand } from '../../workers/keeper/keepers.ts';
import { listForeground } from '../../workers/stack/foreground.ts';
import { runningStack } from '../../workers/stack/stack.ts';
import { addressOf, readStore } from '../../workers/stack/store-record.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { EXIT } from '../terminal/exit-codes.ts';
import { clock, counted } from '../terminal/format.ts';
import type { Output } from '../terminal/output.ts';

type Load = ResultOf<'status'>;
export type Status = Awaited<ReturnType<typeof readStatus>>;

export async function readStatus(home: Home) {
  const [stack, keepers, foreground] = await Promise.all([runningStack(home), listKeepers(home), listForeground(home)]);
  const store = existsSync(home.root) ? readStore(home) : undefined;
  let load: Load | undefined;
  let error: Problem | undefined;
  try {
    if (stack || foreground.length > 0) load = await readLoad(home);
  } catch (cause) {
    error = inWords(problemOf(cause), COMMAND_WORDING);
  }
  const idle = store && { mode: store.mode, address: withoutPassword(addressOf(home, store)), pid: undefined };
  const web = stack?.web;
  return {
    running: stack !== undefined,
    home: home.root,
    host: load?.host,
    supervisor: stack?.supervisor ?? null,
    redis: stack?.redis ?? idle ?? null,
    workers: load?.workers ?? [],
    keepers,
    servers: [...(web && 'url' in web ? [web] : []), ...foreground].flatMap(({ pid, url }) =>
      url ? [{ pid, url }] : [],
    ),
    web_error: web && 'problem' in web ? web.problem : undefined,
    jobs: load?.jobs ?? null,
    paused: load?.paused ?? [],
    schedules: load?.schedules ?? null,
    failing_receivers: load?.failing_receivers ?? [],
    error,
  };
}

export async function status({ home, out }: Invocation) {
  return showStatus(out, await readStatus(home));
}

export function showStatus(out: Output, status: Status): number {
  out.result(status, () => {
    const { running, redis, workers, keepers, jobs, host } = status;
    const pids = (list: { pid: number }[]) => `${list.length} (pid ${list.map(({ pid }) => pid).join(', ')})`;
    const here = workers.filter((worker) => worker.host === host);
    const otherHosts = [...new Set(workers.map((worker) => worker.host))].filter((name) => name !== host);
    const open = Object.entries(jobs ?? {}).flatMap(([state, amount]) => (amount ? [`${amount} ${state}`] : []));
    out.fields({
      squad: running ? { text: `running (pid ${status.supervisor?.pid})`, tone: 'green' } : 'stopped',
      home: status.home,
      host,
      redis: redis && `${redis.mode}, at ${redis.address}${redis.pid ? ` (pid ${redis.pid})` : ''}`,
      workers: jobs && (here.length > 0 ? pids(here) : { text: 'none, so jobs wait', tone: 'yellow' }),
      'other hosts': otherHosts
        .map((name) => `${name} (${counted(workers.filter((worker) => worker.host === name).length, 'worker')})`)
        .join(', '),
      'live CLIs': withPids(keepers.filter((keeper) => !runsCommand(keeper))),
      commands: withPids(keepers.filter(runsCommand)),
      serving: status.servers.map(({ url }) => url).join(', '),
      jobs: jobs && (open.join(', ') || 'none open'),
      schedules: status.schedules ? `${status.schedules} active` : undefined,
    });
    for (const { cli, until, cause } of status.paused) {
      out.line(`${cli} is paused${until ? ` until ${clock(until)}` : ''}: ${cause}`, 'yellow');
    }
    if (status.web_error) out.line(`The dashboard is not served yet. ${status.web_error.message}`, 'yellow');
    if (status.error) out.problem(status.error);
    else if (!running) out.note('It starts with `squad up`, or with any command that needs it.');
  });
  return status.error ? EXIT.unavailable : EXIT.done;
}

function withPids(keepers: { pid: number }[]): string | false {
  return keepers.length > 0 && `${keepers.length} (keeper ${keepers.map(({ pid }) => pid).join(', ')})`;
}
