/** A run goes on by itself, and does nothing twice. */

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Processes } from '../chaos/processes.js';
import { eventually, ownSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';
import { moduleOf, scriptOf, workshop } from './fixture.js';

const KILLS = {
  'its process': (processes) => processes.signal(processes.list('workflow-runner'), 'SIGKILL'),
  'the worker': (processes) => processes.signal(processes.list('worker'), 'SIGKILL'),
  everything: (processes) => processes.killAll(),
};

test.runIf(process.platform === 'linux').for(Object.keys(KILLS))(
  'after a kill of %s, and with its files gone',
  async (victim) => {
    const squad = ownSquad();
    const [shop, work] = [workshop(squad), workOf(squad)];
    const gate = work.gate();
    shop.write('child.js', scriptOf("return agent('[say from the child]')"));
    const body = `log('begun');
    const drawn = [Date.now(), Math.random(), await step('count', () => appendFileSync('counted', 'x'))];
    const first = await agent('${shop.tag} first[say ' + drawn.join() + ']');
    const second = await agent('${shop.tag} second[say begun ]${gate.wait}[say ended]');
    log('ended');
    return [first === drawn.join(), second, await workflow({ scriptPath: 'child.js' })];`;
    const run = await shop.module(body, { top: "import { appendFileSync } from 'node:fs';", background: true });
    await work.said((await shop.until(run, ({ steps }) => steps.length === 3)).steps[2], 'begun');
    for (const file of ['flow.ts', 'child.js']) rmSync(join(shop.cwd, file));

    expect(KILLS[victim](new Processes(squad.scratch.root))).toBeGreaterThan(0);
    gate.open();
    const { state, output } = await shop.json(['wait', run.job_id]);
    expect([state, output]).toEqual(['completed', [true, expect.stringContaining('ended'), 'from the child']]);
    expect([shop.heard(), shop.read('counted')]).toEqual([['first', 'second'], 'x']);
    expect(await shop.log(run)).toEqual(['begun', 'ended']);
  },
);

test.runIf(process.platform === 'linux')(
  'a command that was cut off throws, and runs again only with rerun and a word',
  async () => {
    const squad = ownSquad();
    const shop = workshop(squad);
    const command = (name) => `'echo x >> ${name}; until test -e go; do sleep 0.05; done'`;
    const body = `return Promise.all([sh(${command('once')}).catch(({ code }) => code), sh(${command('twice')}, { rerun: true })]);`;
    const { job_id } = await shop.module(body, { background: true });
    await eventually(() => expect(shop.read('once') + shop.read('twice')).toBe('x\nx\n'));
    new Processes(squad.scratch.root).killAll();
    shop.write('go', '');
    const { output, notices } = await shop.json(['wait', job_id]);
    expect(output).toMatchObject(['command_interrupted', { code: 0 }]);
    expect([shop.read('once'), shop.read('twice')]).toEqual(['x\n', 'x\nx\n']);
    expect(notices).toContainEqual(expect.stringMatching(/A crash cut "echo x >> twice.* off, and it was run again/));
  },
);

test.runIf(process.platform === 'linux')(
  'of many quick steps, only the one that a kill cuts off runs twice',
  async () => {
    const squad = ownSquad();
    const shop = workshop(squad);
    // One step kills its worker, and the results just before it are then only in the run's journal.
    const body = `let sum = 0;
    for (let n = 0; n < 300; n++) sum += await step('count', () => {
      appendFileSync('counted', n + ' ');
      if (n === 130 && !existsSync('killed')) execSync('touch killed; kill -KILL ' + args + '; sleep 600');
      return n;
    });
    return sum;`;
    const args = await eventually(async () => (await squad.call('status')).workers[0].pid);
    const top = "import { appendFileSync, existsSync } from 'node:fs'; import { execSync } from 'node:child_process';";
    const run = await shop.module(body, { top, args });
    const counts = Array.from({ length: 300 }, (_, n) => n);
    expect(run).toMatchObject({ output: counts.reduce((sum, n) => sum + n), step_counts: { total: 300 } });
    expect(shop.read('counted').trim().split(' ').map(Number)).toEqual(counts.toSpliced(130, 0, 130));
    expect(shop.processes()).toEqual([]);
  },
);

test('a run moves to another home with its steps, and is pruned with them', async () => {
  const [squad, other] = [ownSquad(), ownSquad()];
  const shop = workshop(squad);
  shop.write(
    'flow.ts',
    moduleOf(`return [await agent('${shop.tag}[say before]'), await ask('Go on?'), (await sh('echo after')).stdout];`),
  );
  const { job_id, choice } = await shop.start({ name: 'flow.ts' });
  expect((await shop.json(['prune', '--older-than', '0'])).jobs).toBe(0);

  const file = join(squad.scratch.root, 'backup.jsonl');
  expect((await shop.run(['export', file])).code).toBe(0);
  await squad.run(['down']);
  expect((await other.run(['import', file])).code).toBe(0);
  await other.call('choices.resolve', { choice_id: choice.choice_id, text: 'yes' });
  expect((await other.call('jobs.wait', { job_id })).output).toEqual(['before', 'yes', 'after\n']);
  expect(other.mockLog('prompt')).toEqual([]);

  expect(await other.json(['prune', '--older-than', '0'])).toMatchObject({ jobs: 3, sessions: 1, subagents: 1 });
  const left = await (await other.engine()).store.keysLike('squad:*');
  expect(left.filter((key) => /step|program|run-arg|job:|text:|choice|children/.test(key))).toEqual([]);
});

test('a run from a backup waits for a retry, which lets its steps go on too', async () => {
  const [squad, other] = [ownSquad(), ownSquad()];
  const shop = workshop(squad);
  const gate = workOf(squad).gate();
  const run = await shop.script(
    `return (await sh('until test -e ${gate.file}; do sleep 0.05; done; echo done', { rerun: true })).stdout`,
    { background: true },
  );
  await shop.until(run, ({ steps }) => steps[0]?.state === 'running');
  const file = join(squad.scratch.root, 'backup.jsonl');
  await shop.run(['export', file]);
  await squad.run(['down']);
  gate.open();
  expect((await other.json(['import', file])).waiting_for_retry).toContain(run.job_id);
  expect(await other.call('jobs.wait', { job_id: run.job_id })).toMatchObject({
    state: 'delayed',
    reason: expect.stringContaining('backup'),
  });
  await other.call('jobs.retry', { job_id: run.job_id });
  expect((await other.call('jobs.wait', { job_id: run.job_id })).output).toBe('done\n');
});
