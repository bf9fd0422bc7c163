// Prints the table of docs/limits.md: each kind of input at a usual size, at ten times it, and at a hundred times.
import { readFileSync, writeFileSync } from 'node:fs';
import { register } from 'node:module';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

register('./typescript.js', import.meta.url);
const { residentMb, withSquad } = await import('./tools.js');
const { programFile } = await import('../support/squad.js');
const { listWorkers } = await import('../../engine/store/hosts.ts');
const { listKeepers } = await import('../../workers/keeper/keepers.ts');

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const prose = (length) => 'Some "words",\n'.repeat(length / 14);
const instant = { cli: 'instant', task: 'hi' };

/** Name, sizes, and the work. A `prepare` runs unmeasured, and its result goes to `work`. */
const CASES = {
  prompt: {
    name: 'Prompt, characters',
    sizes: [10_000, 100_000, 1_000_000],
    work: ({ call }, size) => call('subagent', { ...instant, task: prose(size) }),
  },
  reply: {
    name: 'Reply, characters',
    sizes: [40_000, 400_000, 4_000_000],
    work: ({ call }, size) => call('subagent', { cli: 'mock', task: `[flood ${size}]` }),
  },
  artifact: {
    name: 'Artifact stored and read in pages, characters',
    sizes: [100_000, 1_000_000, 10_000_000],
    async work({ call }, size) {
      const { artifact_id } = await call('post_artifact', { kind: 'notes', content: prose(size) });
      for (let offset = 0; offset !== null; )
        offset = (await call('get_artifact', { artifact_id, offset })).next_offset;
    },
  },
  schema: {
    name: 'Turn with an output schema, properties',
    sizes: [10, 100, 1000],
    work({ call }, size) {
      const properties = Object.fromEntries(times(size, (index) => [`field${index}`, { type: 'string' }]));
      return call('subagent', { cli: 'mock', task: '[say {}]', output_schema: { properties } });
    },
  },
  config: {
    name: 'Turn with a config file, lines',
    sizes: [100, 1000, 10_000],
    prepare({ squad }, size) {
      const hints = times(size / 2, (index) => `      model-${index}:\n        summary: Good at some things\n`);
      squad.write('configured/squad.yml', `subagents:\n  codex:\n    model_profiles:\n${hints.join('')}`);
    },
    work: ({ call }) => call('subagent', { ...instant, cwd: 'configured' }),
  },
  agents: {
    name: 'Agents listed, files of 5 KB',
    sizes: [10, 100, 1000],
    prepare: ({ squad }, size) =>
      times(size, (index) => squad.write(`roles/.agents/${index}.md`, `---\ndescription: One\n---\n${prose(5000)}`)),
    work: ({ call }) => call('subagent', { action: 'list', cwd: 'roles' }),
  },
  batch: {
    name: 'Batch run, tasks',
    sizes: [4, 40],
    work: ({ call }, count) => call('subagent', { tasks: [{ ...instant, count }] }),
  },
  mailbox: {
    name: 'Mailbox filled and cancelled, jobs',
    sizes: [10, 100, 999],
    prepare: ({ call }) => call('subagent', { cli: 'mock', task: '[wait never]', background: true }),
    async work({ call }, size, { alias }) {
      for (let sent = 0; sent < size; sent++) await call('send_to_subagent', { alias, message: 'hi', wait: false });
      await call('stop_subagent', { alias });
    },
  },
  plan: {
    name: 'Plan added, tasks',
    sizes: [20, 200, 2000],
    prepare({ squad }) {
      squad.git('init');
      squad.git('commit', '--allow-empty', '-m', 'first');
    },
    work({ call }, size) {
      const tasks = times(size, (id) => ({ id: `t${id}`, depends_on: id > 0 ? ['t0'] : [] }));
      const defaults = { cli: 'mock', objective: '[wait never]', acceptance: ['It works'] };
      return call('add_tasks', { plan: `of-${size}`, defaults, tasks });
    },
  },
};

/** Of a process and the children that it has waited for. */
function cpuMs(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
  return ticks.reduce((sum, some) => sum + Number(some) * 10, 0);
}

async function measure(squad, { prepare, work }, size) {
  const { work: cwd, env } = squad;
  const transport = new StdioClientTransport({ command: process.execPath, args: [programFile('squad-mcp')], cwd, env });
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(transport);
  async function call(name, input) {
    const answer = await client.callTool({ name, arguments: input }, undefined, { timeout: 600_000 });
    if (answer.isError) throw new Error(answer.content[0].text);
    const value = answer.structuredContent;
    const going = (value.results ?? [value]).filter(({ status }) => status === 'running');
    const waits = name === 'wait_subagent' || (name === 'subagent' && !input.background);
    return waits && going.length > 0 ? call('wait_subagent', { job_ids: going.map(({ job_id }) => job_id) }) : value;
  }
  try {
    await call('start_session', {});
    const prepared = await prepare?.({ squad, call }, size);
    const engine = await squad.engine();
    const redis = Number(/process_id:(\d+)/.exec(await engine.store.redis.info('server'))[1]);
    const lasting = [transport.pid, redis, ...(await listWorkers(engine.store)).map(({ pid }) => pid)];
    const keepers = async () => (await listKeepers(squad.home)).map(({ pid }) => pid);
    const older = await keepers();
    // This resets the peak.
    for (const pid of lasting) writeFileSync(`/proc/${pid}/clear_refs`, '5');
    const before = lasting.reduce((sum, pid) => sum + cpuMs(pid), 0);
    await work({ call }, size, prepared);
    const pids = [...lasting, ...(await keepers()).filter((pid) => !older.includes(pid))];
    const cpu = pids.reduce((sum, pid) => sum + cpuMs(pid), 0) - before;
    const peak = Math.max(...pids.map((pid) => residentMb(pid, 'VmHWM')));
    return `${size.toLocaleString('en')}: ${(cpu / 1000).toFixed(2)} s, ${Math.round(peak)} MiB`;
  } finally {
    await client.close();
  }
}

const named = process.argv.slice(2);
console.log('| Work | Usual | Ten times | A hundred times |\n|---|---|---|---|');
for (const [key, kind] of Object.entries(CASES)) {
  if (named.length > 0 && !named.includes(key)) continue;
  // Every keeper is new and stays, or its time would go uncounted. The first, small run only warms the stack up.
  await withSquad({ limits: { warm: 100, spares: 0 } }, async (squad) => {
    await measure(squad, kind, kind.sizes[0] / 2);
    const cells = [];
    for (const size of kind.sizes) cells.push(await measure(squad, kind, size));
    console.log(`| ${kind.name} | ${cells.join(' | ')} |`);
  });
}
