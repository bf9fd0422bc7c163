/** Runs as a person and a main agent see them. */

import { expect, test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { inTerminal } from '../support/terminal.js';
import { workOf } from '../support/work.js';
import { openTui } from '../tui/fixture.js';
import { scriptOf, workshop } from './fixture.js';

const squad = sharedSquad();
const work = workOf(squad);

test('the command takes arguments in every form, prints the output, and exits as the run has ended', async () => {
  const shop = workshop(squad, {
    'echo.js': scriptOf('return args'),
    'fails.js': scriptOf("return [await agent('[fail 401]')]"),
    'asks.js': scriptOf("return ask('Well?')"),
  });
  const run = (...words) => shop.run(['workflows', 'run', '--cli', 'mock', ...words]);
  expect(await run('echo.js', 'some', 'text')).toMatchObject({ code: 0, stdout: 'some text\n' });
  const mixed = await run('echo.js', '--args', '{"n": 1}', '--arg', 'a=b=c', '--arg', 'l=1', '--arg', 'l=2');
  expect(JSON.parse(mixed.stdout)).toEqual({ n: 1, a: 'b=c', l: ['1', '2'] });
  expect(await run('echo.js', '--args', '{n: 1}')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not valid JSON'),
  });
  expect(await run('echo.js', '--max-cost', 'much')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--max-cost'),
  });
  expect((await run('none')).code).toBe(4);
  expect(await run('fails.js')).toMatchObject({
    code: 1,
    stdout: '[\n  null\n]\n',
    stderr: expect.stringContaining('1 of 1 step failed'),
  });
  expect(await run('asks.js')).toMatchObject({ code: 3, stderr: expect.stringContaining('test asks: Well?') });
  const keyed = () => run('echo.js', 'x', '--key', 'k', '--background');
  expect((await keyed()).stdout).toBe((await keyed()).stdout);
});

test('on a terminal it shows phases and steps as they go, and asks', async () => {
  const shop = workshop(squad);
  const gate = work.gate();
  shop.write(
    'flow.js',
    `export const meta = { name: 'tour', description: '', phases: [{ title: 'Look' }, { title: 'Decide' }] };
    phase('Look');
    await agent('[say hi]', { label: 'first\x1b[2J' });
    log('half way');
    await agent('${gate.wait}', { label: 'second' });
    phase('Decide');
    return 'chose ' + await ask('Keep?', { options: ['keep', 'stop'] });`,
  );
  const terminal = inTerminal(squad, ['workflows', 'run', 'flow.js', '--cli', 'mock'], { cwd: shop.cwd, columns: 100 });
  await terminal.shows(
    /tour · running · 2 steps · \S+s · .*\$.*\nLook \(1\/2\)\n {2}✓ mock first.* · \S+s · .*\$.*\n {2}› mock second.*\nDecide\n {2}half way/,
  );
  expect(terminal.raw).not.toContain('\x1b[2J');
  gate.open();
  await terminal.shows('2. stop');
  terminal.type('2\r');
  await terminal.shows('chose stop');
  expect(await terminal.ended).toBe(0);
});

test('the inbox, the TUI and Bull Board have the run, which speaks for its steps', async () => {
  const shop = workshop(squad);
  const failed = await shop.script("phase('Work'); await agent('[fail 401]', { label: 'checker' }); await agent('hi')");
  const asking = await shop.script("await ask('Ship it?', { options: ['ship'] })");
  const inbox = await shop.call('inbox');
  expect([inbox.failed.map(({ job_id }) => job_id), inbox.completed, inbox.usage]).toEqual([
    [failed.job_id],
    [],
    failed.usage,
  ]);
  expect((await shop.run(['inbox'])).stdout).toMatch(
    /The workflow test asks: Ship it\?[\s\S]*Failed \(1\)\n.* test .*\n.*1 of 2 steps failed/,
  );
  expect((await shop.run(['workflows', 'show', failed.job_id])).stdout).toMatch(
    /Work \(1\/2, 1 failed\)\n {2}✗ mock checker .* agent-\w+\n.*not logged in/,
  );

  const { store, host } = await squad.engine();
  const queue = (await store.queues()).get(`${host}+workflows`);
  await expect.poll(() => queue.getJobState(asking.job_id), { timeout: 60_000 }).toBe('waiting-children');
  expect((await queue.getJobLogs(failed.job_id)).logs.join()).toContain('[agent] checker');

  const tui = await openTui(squad, { cwd: shop.cwd, columns: 120 });
  await tui.press('j', /\(workflow\) test[\s\S]*\? ask Ship it\? · waits for an answer/);
});

test('a main agent writes a script, answers it, reads its steps and has it corrected', async () => {
  const shop = workshop(squad);
  const { call, fail } = await connectMcp(squad, { cwd: shop.cwd, env: { SQUAD_MAX_WAIT: '160s' } });
  expect((await call('workflow', { action: 'list' })).workflows.map(({ name }) => name)).toEqual([
    'best-of',
    'review',
    'sweep',
  ]);
  const script = (last) =>
    scriptOf(
      `const reply = await agent('${shop.tag}[say ' + args.word + ']');\nawait ask('Go?', { options: ['go'] });\nreturn ${last};`,
    );
  const request = { script: script('repl'), args: '{"word": "hello"}', cli: 'mock' };
  expect((await fail('workflow', { ...request, dry_run: true })).error.message).toContain('script:4: ReferenceError');

  const { job_id, status, choices } = await call('workflow', request);
  expect(status).toBe('choice_requested');
  await call('resolve_choice', { choice_id: choices[0].choice_id, selected: 'go' });
  expect((await fail('wait_subagent', { job_id })).error.hint).toContain(
    `workflow {action: "rerun", job_id: "${job_id}"`,
  );
  expect((await call('workflow', { action: 'show', job_id })).steps.map(({ kind }) => kind)).toEqual(['agent', 'ask']);
  expect((await call('workflow', { action: 'rerun', job_id, script: script('reply') })).output).toBe('hello');
  expect(shop.heard()).toHaveLength(1);
});

test('a main agent is told when a run in the background has ended, and a long one fits its results', async () => {
  const shop = workshop(squad);
  const { call, readArtifact } = await connectMcp(squad, { cwd: shop.cwd });
  const script = scriptOf(
    "const all = []; for (let n = 0; n < 300; n++) all.push(await step('step ' + n, () => 'x'.repeat(200))); return all;",
  );
  const { job_id } = await call('workflow', { script, background: true });
  await shop.result({ job_id });
  expect((await call('subagent', { action: 'status' })).notices).toEqual([
    expect.stringContaining('(the workflow test) has finished'),
  ]);
  const { full_result_artifact_id } = await call('wait_subagent', { job_id });
  expect(JSON.parse(await readArtifact(full_result_artifact_id)).output).toHaveLength(300);
  expect((await call('workflow', { action: 'show', job_id })).step_counts.total).toBe(300);
});
