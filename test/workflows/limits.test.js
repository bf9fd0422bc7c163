/** What holds a run in: its budget, its limits, its sandbox and a cancel. */

import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../../workers/processes/tree.ts';
import { eventually, ownSquad, sharedSquad } from '../support/fixtures.js';
import { refusal, workOf } from '../support/work.js';
import { states, workshop } from './fixture.js';

const squad = sharedSquad({ env: { DEPLOY_TOKEN: 'ghp_0123456789abcdefghijklmnopqrstuvwxyz' } });
const work = workOf(squad);

test('the budget is one for the run, and a rerun goes on with a new one', async () => {
  const shop = workshop(squad);
  const body = `const seen = [];
    try { for (const n of [1, 2, 3]) { seen.push(budget.remaining()); await agent('${shop.tag} ' + n + '[usage 5000 0 60]'); } } catch (error) { seen.push(error.code); }
    return { total: budget.total, seen };`;
  const run = await shop.script(body, { max_tokens: 100 });
  expect(run).toMatchObject({
    state: 'failed',
    output: { total: 100, seen: [100, 40, 0, 'budget_exceeded'] },
    usage: { output_tokens: 120 },
  });
  expect(run.error).toMatchObject({
    code: 'budget_exceeded',
    message: expect.stringContaining('The run has used 120 of its 100 output tokens'),
  });
  expect(await shop.rerun(run)).toMatchObject({ state: 'completed', usage: { output_tokens: 60 } });
  expect(shop.heard()).toEqual(['1', '2', '3']);
});

test('a spent budget stops the calls that are still running', async () => {
  const shop = workshop(squad);
  const gate = work.gate();
  const body = `return parallel([() => agent('[say begun]${work.gate().wait}'), () => agent('${gate.wait}[usage 9000000 0 9000000]')])`;
  const begun = await shop.script(body, { max_cost_usd: 0.5, background: true });
  await work.said((await shop.until(begun, ({ steps }) => steps.length === 2)).steps[0], 'begun');
  gate.open();
  expect((await shop.result(begun)).error).toMatchObject({
    code: 'budget_exceeded',
    message: expect.stringContaining('of its $0.5'),
  });
});

test('agent calls have a cap, which only a person can raise', async () => {
  const shop = workshop(squad, { 'squad.yml': 'limits: { workflow_agents: 2 }' });
  const body = `for (;;) await agent('${shop.tag}')`;
  expect((await shop.script(body, { max_agents: 3 }, {})).error).toMatchObject(
    refusal('budget_exceeded', 'made 2 agent calls'),
  );
  expect((await shop.script(body, { max_agents: 3 })).error).toMatchObject(
    refusal('budget_exceeded', 'made 3 agent calls'),
  );
  expect(shop.heard()).toHaveLength(5);
});

test('a script that never yields is stopped with its line, while other jobs go on', async () => {
  const shop = workshop(squad);
  const loops = ['\nwhile (true) {}', '\n\nfor (;;) await null;'].map((body) => shop.script(body));
  expect((await work.run('[say meanwhile]')).reply).toBe('meanwhile');
  const errors = (await Promise.all(loops)).map(({ error }) => error.message);
  expect(errors).toEqual(
    [3, 4].map((line) => `script:${line}: The workflow computed for 10 s without a pause, and was stopped here.`),
  );
  expect(shop.processes('workflow-runner')).toEqual([]);
});

test.for([
  ['const all = [];\nfor (;;) all.push(new Array(1e5).fill(all.length));', /flow.ts:6: .*more than 512 MiB of memory/],
  ['const all = [];\nfor (;;) all.push(Buffer.alloc(1e6, 1));', /flow.ts:6: .*more than 512 MiB of memory/],
  ['await new Promise(() => {});', /a promise that nothing will ever settle/],
  ["await step('never', () => new Promise(() => {}));", /a promise that nothing will ever settle/],
  ['\nprocess.exit(0);', /flow.ts:6: .*process.exit/],
  ["setTimeout(() => { throw new Error('late'); }, 1);\nawait sleep('1h');", /flow.ts:5: Error: late/],
  ['const deeper = () => deeper(); deeper();', /flow.ts:5: RangeError/],
  ["throw 'only text';", /It threw "only text"/],
  ["for (;;) try { void sleep('1h'); } catch { break; }\nreturn 1;", /more than 10,000 steps/],
  ['await parallel(Array(4097).fill(() => 1));', /flow.ts:5: .*4,097 items; the limit is 4,096/],
  ["return 'x'.repeat(5_000_000);", /output has 5,000,002 characters as JSON; the limit is 5,000,000/],
])('%s ends the run with its cause', async ([body, cause]) => {
  const run = await workshop(squad).module(body);
  expect(run).toMatchObject({ state: 'failed', error: { message: expect.stringMatching(cause) } });
});

test('a cancel ends every step, with all that they started', async () => {
  const shop = workshop(squad);
  const children = [work.child(), work.child(), work.child()];
  const [ofAgent, ofShell, ofStep] = children.map(({ command }) => JSON.stringify(command));
  const body = `await Promise.all([
    agent('[shell ' + ${ofAgent} + ']'), sh(${ofShell}), step('child', () => new Promise((done) => exec(${ofStep}, done))), ask('Well?'), sleep('1h'),
    plan({ plan: 'p', tasks: [{ id: 'a', objective: '${work.gate().wait}', acceptance: ['It works'] }] }) ]);`;
  const run = await shop.module(body, {
    top: "import { exec } from 'node:child_process';",
    background: true,
    profile: 'full',
  });
  const pids = await Promise.all(children.map(({ pid }) => pid()));
  await shop.until(run, ({ steps }) => steps.length === 6);
  await eventually(async () => expect((await shop.task('a')).status).toBe('in_progress'));
  expect(await shop.call('jobs.cancel', { job_id: run.job_id })).toMatchObject({
    state: 'cancelled',
    step_counts: { total: 6, failed: 0 },
  });
  expect(pids.filter(isAlive)).toEqual([]);
  expect((await shop.show(run)).steps.map(({ state }) => state)).toEqual(Array(6).fill('cancelled'));
  expect([await shop.list('choices.list'), (await shop.task('a')).status]).toEqual([[], 'cancelled']);
});

test('a step that someone cancels has failed, and only its run can repeat it', async () => {
  const shop = workshop(squad);
  const begun = await shop.script(`return [await agent('${work.gate().wait}', { label: 'slow' })]`, {
    background: true,
  });
  const [{ job_id }] = (await shop.until(begun, ({ steps }) => steps.length === 1)).steps;
  await shop.call('jobs.cancel', { job_id });
  expect(await shop.result(begun)).toMatchObject({ output: [null], error: { code: 'steps_failed' } });
  expect(states(await shop.show(begun))).toEqual(['slow: failed']);
  await expect(shop.call('jobs.retry', { job_id })).rejects.toMatchObject({
    hint: expect.stringContaining('workflows rerun'),
  });
});

test("a run's code and commands write only in its project, and get no credentials", async () => {
  const shop = workshop(squad);
  const outside = JSON.stringify(join(squad.scratch.home, 'outside'));
  const body = `const write = (path) => step(path, () => writeFileSync(path, '')).then(() => 'written', () => 'refused');
    return [await write('inside'), await write(${outside}), (await sh('touch ' + ${outside})).code, process.env.DEPLOY_TOKEN ?? null, (await sh('echo $DEPLOY_TOKEN')).stdout];`;
  const top = "import { writeFileSync } from 'node:fs';";
  const run = await shop.module(body, { top });
  expect(run.output).toEqual(['written', 'refused', 1, null, '\n']);
  expect(run.notices[0]).toContain('withheld: DEPLOY_TOKEN');
  expect((await shop.module(body, { top, profile: 'readonly' })).output.slice(0, 3)).toEqual(['refused', 'refused', 1]);
  expect((await shop.module(body, { top, profile: 'full' }, {})).output.slice(0, 3)).toEqual(['written', 'refused', 1]);
  expect(existsSync(JSON.parse(outside))).toBe(false);
  const granted = await shop.module(body, { top, profile: 'full' });
  expect(granted.output.slice(0, 3)).toEqual(['written', 'written', 0]);
  const [first] = (await shop.show(granted)).steps;
  expect((await shop.rerun(granted, { from: first.id }, {})).output.slice(0, 3)).toEqual(['written', 'refused', 1]);
  await eventually(() =>
    expect(existsSync(join(squad.home.subagentDirectory(run.job_id), 'environment.json'))).toBe(false),
  );
});

test("no call can pass the user's ceiling, and a flag sets the level of them all", async () => {
  const shop = workshop(squad);
  const levels = async (options, caller) => {
    const run = await shop.script(
      "for (const options of [{}, { profile: 'full' }, { agent: 'scout' }]) await agent('hi', options)",
      options,
      caller,
    );
    const jobs = await Promise.all((await shop.show(run)).steps.map(work.show));
    const { store } = await squad.engine();
    return Promise.all(
      jobs.map(async ({ subagent_id }) => (await store.require(`squad:subagent:${subagent_id}`)).setup.level),
    );
  };
  expect(await levels()).toEqual(['workspace', 'workspace', 'readonly']);
  expect(await levels({ profile: 'full' }, {})).toEqual(['workspace', 'workspace', 'readonly']);
  expect(await levels({ profile: 'full' })).toEqual(['full', 'full', 'readonly']);
  expect(await levels({ profile: 'readonly' })).toEqual(['readonly', 'readonly', 'readonly']);
  expect(await levels({}, { isReadOnly: true })).toEqual(['readonly', 'readonly', 'readonly']);

  const home = JSON.stringify(squad.scratch.home);
  const { output } = await shop.script(
    `return Promise.all([agent('hi', { cwd: ${home} }), sh('true', { cwd: ${home} })].map((call) => call.catch(({ message }) => message)))`,
  );
  expect(output).toEqual(Array(2).fill(expect.stringContaining("the user's whole home")));
  const { subagent_id } = await work.run('hi');
  await expect(shop.script('return 1', {}, { subagentId: subagent_id })).rejects.toMatchObject({ kind: 'forbidden' });
});

test("a tool call's commands write nothing where the user lets no CLI write unasked", async () => {
  const shop = workshop(ownSquad({ config: { subagents: { mock: { profile: 'prompt' } } } }));
  const run = await shop.script("return (await sh('echo changed > README.md')).code", {}, {});
  expect(run).toMatchObject({
    profile: 'readonly',
    notices: expect.arrayContaining([expect.stringContaining('run at readonly')]),
  });
  expect((await shop.rerun(run)).profile).toBe('readonly');
  expect([run.output === 0, readFileSync(join(shop.cwd, 'README.md'), 'utf8')]).toEqual([false, 'hello\n']);
});

test('where no sandbox can run, a module and a command need a person to say full', async () => {
  const bare = ownSquad();
  for (const name of ['bwrap', 'sandbox-exec'])
    chmodSync(bare.write(join(bare.scratch.bin, name), '#!/bin/sh\nexit 1\n'), 0o755);
  const shop = workshop(bare);
  expect((await shop.script("return sh('touch made').catch(({ message }) => message)")).output).toContain(
    'no sandbox can run here',
  );
  const [body, top] = [
    "return step('write', () => writeFileSync('made', '') ?? 'done');",
    "import { writeFileSync } from 'node:fs';",
  ];
  expect((await shop.module(body, { top })).error).toMatchObject({
    message: expect.stringContaining('No sandbox'),
    hint: expect.stringContaining('--profile'),
  });
  expect((await shop.json(['workflows', 'run', 'flow.ts', '--dry-run', '--profile', 'full'])).output).toBe(null);
  expect(existsSync(join(shop.cwd, 'made'))).toBe(false);
  expect((await shop.module(body, { top, profile: 'full' })).output).toBe('done');
});
