import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { completed, cpuNs, median, residentMb, withSquad } from '../tools.js';

const KEEPERS = 3;
/** V8 compacts its heap once, some seconds after the last work. */
const SETTLE_MS = 30_000;
const IDLE_MS = 30_000;

const mb = (value) => `${Math.round(value)} MB`;
export const measure = () =>
  withSquad({ limits: { spares: 0 } }, async (squad) => {
    const bare = spawn(process.execPath, ['-e', 'console.log(); process.stdin.resume()'], { env: {} });
    await once(bare.stdout, 'data');
    const aliases = Array.from({ length: KEEPERS }, (_, number) => `k${number}`);
    for (const alias of aliases) completed(await squad.json(['run', '--cli', 'instant', '--alias', alias, 'hi']));
    const { supervisor, redis, workers, keepers } = await squad.json(['status']);
    const sizes = (field) => median(keepers.map(({ pid }) => residentMb(pid, field)));
    const [base, idle] = [residentMb(bare.pid), sizes()];
    bare.stdin.end();

    const stack = [supervisor, redis, ...workers].map(({ pid }) => pid);
    const spent = () => [...stack, ...keepers.map(({ pid }) => pid)].reduce((sum, pid) => sum + cpuNs(pid), 0);
    await sleep(SETTLE_MS);
    const before = spent();
    await sleep(IDLE_MS);
    const share = (spent() - before) / 1e6 / IDLE_MS;
    const stackMb = stack.reduce((sum, pid) => sum + residentMb(pid), 0);

    const flooded = [];
    for (const { pid, subagent_id } of keepers) {
      completed(await squad.json(['send', subagent_id, 'flood 200000000']));
      flooded.push(residentMb(pid));
    }
    return [
      {
        work: "An idle keeper's memory, against a bare Node's",
        measured: `${mb(idle)} against ${mb(base)}`,
        ratio: idle / base,
        most: 1.5,
      },
      {
        work: 'The same after 200 MB of output',
        measured: `${mb(median(flooded))} (peak ${mb(sizes('VmHWM'))})`,
        ratio: median(flooded) / base,
        most: 3,
      },
      {
        work: 'The idle stack: supervisor, Redis and a worker',
        measured: `${(share * 100).toFixed(2)}% of a core, ${mb(stackMb)}`,
      },
    ];
  });
