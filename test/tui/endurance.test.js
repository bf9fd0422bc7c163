import { expect, test } from 'vitest';
import { appendLog } from '../../engine/core/log.ts';
import { storeSession } from '../../engine/core/sessions.ts';
import { keys } from '../../engine/store/keys.ts';
import { runningStack } from '../../workers/stack/stack.ts';
import { ownSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';
import { KEYS, openTui } from './fixture.js';

test('it catches up after Redis restarts, and after `squad down` waits to be started', async () => {
  const squad = ownSquad();
  const work = workOf(squad);
  const gate = work.gate();
  await work.begin(`[say early] ${gate.wait} [ask Still there? | yes]`);
  const tui = await openTui(squad);
  await tui.press('j', /^ {2}early/m);

  process.kill((await runningStack(squad.home)).redis.pid, 'SIGKILL');
  gate.open();
  await tui.shows(/Choices \(1\)[\s\S]*Asks: Still there\?/);

  await squad.run(['down']);
  await tui.shows('Squad is stopped');
  await tui.press(`a${KEYS.enter}${KEYS.enter}`, '✗ Squad is stopped.');
  expect(await runningStack(squad.home)).toBeUndefined();
  await tui.press('u', '✓ Squad runs again');
  await tui.press(KEYS.enter + KEYS.enter, 'Nothing waits');

  await squad.run(['down']);
  await tui.shows('Squad is stopped');
  await squad.run(['run', '--cli', 'mock', '[ask Back again? | yes]']);
  expect(await tui.shows('Back again?')).not.toContain('stopped');
  tui.type('\x03');
  expect(await tui.ended).toBe(0);
});

test('among 1,000 sessions and under a flood, it reads only what it shows, and takes keys', async () => {
  const squad = ownSquad();
  const work = workOf(squad);
  const engine = await squad.engine();
  await engine.transact(async (tx) => {
    for (let number = 1; number <= 1000; number++)
      storeSession(tx, { cwd: squad.work, env: {} }, { cwd: squad.work, task: `errand ${number}.` });
  });
  const commands = async () => Number(/total_commands_processed:(\d+)/.exec(await engine.store.redis.info('stats'))[1]);
  const before = await commands();
  const tui = await openTui(squad);
  await tui.shows('1 of 1000');
  await tui.press(KEYS.end, /› .*errand 1\./);
  expect((await commands()) - before).toBeLessThan(1000);

  const job = await work.begin('[flood 250000] [sleep 250] '.repeat(600), { alias: 'loud' });
  await tui.press(`j${KEYS.expand}`, /loud .* running/);
  await work.until(job, ({ output }) => output.batches > 20);
  await tui.press(KEYS.enter, /^.*\n─ loud .* running.* of \d+/);
  await tui.press(KEYS.pageUp, 'f follow');
  await tui.press('f', (text) => !text.includes('paused'));
  await tui.press('mstill typing', '> still typing');
  await tui.press('\x03xy', '✓ Cancelled');

  await engine.transact(async (tx) => {
    const record = await tx.require(keys.job(job.job_id));
    for (let batch = 0; batch < 200; batch++)
      appendLog(tx, record, [{ type: 'text', text: `${'x'.repeat(15_000)} ${batch}` }]);
  });
  const { entries, skipped } = await squad.call('jobs.skim', { job_id: job.job_id, after: 0 });
  expect([skipped, entries.length < 40]).toEqual([true, true]);
  await tui.shows(/x 199$/m);
});
