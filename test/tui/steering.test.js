import { expect, test } from 'vitest';
import { project } from '../plans/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { terminalProgram } from '../support/terminal-program.js';
import { workOf } from '../support/work.js';
import { KEYS, openTui } from './fixture.js';

const squad = sharedSquad({ config: { subagents: { shipper: terminalProgram() } } });
const work = workOf(squad);
const begin = (repo, alias, task, more) => repo.call('run', { cli: 'mock', alias, task, background: true, ...more });

test('a person answers a choice, unblocks a prompt, cancels a job and accepts a task', async () => {
  const repo = project(squad);
  const tui = await openTui(squad, { cwd: repo.cwd });

  const asking = await begin(repo, 'painter', '[shell echo primer] [ask Colour? | red | blue] [ask Name? | Ada]');
  await tui.shows('Choices (1)');
  await tui.press('c', /painter asks: Colour\?\s+1\. red\s+2\. blue\s+─ painter .* parked[\s\S]*└ ✓ .*echo primer/);
  await tui.press(KEYS.expand, /│ ✓ primer\n! Asks: Colour\?\n\n/);
  await tui.press(`${KEYS.expand}j${KEYS.expand}`, /│ ✓ primer\n! Asks: Colour\?\n\n.*Ctrl\+O collapse/s);
  await tui.press(`${KEYS.expand}c`, 'painter asks');
  await tui.press('2', '› 2. blue');
  await tui.press(KEYS.enter, 'painter asks: Name?');
  await tui.press(`tmy ow\x1b[D\x1b[Cn 名${KEYS.enter}`, 'Nothing waits');
  expect((await work.result(asking)).reply).toMatch(/answer: blue[\s\S]*answer: my own 名/);

  const stuck = await begin(repo, 'release', 'deploy', { cli: 'shipper' });
  await tui.press('b', 'Name of the release:');
  await tui.press(`${KEYS.enter}v2${KEYS.enter}`, 'No subagent is stuck');
  expect((await work.result(stuck)).reply).toContain('Deployed v2.');

  const slow = await begin(repo, 'slow', `[say pondering] ${work.gate().wait}`);
  await tui.press('j', /› running +slow/);
  await tui.press('x', "Cancel slow's job");
  await tui.press('n', (text) => !text.includes('Cancel slow'));
  expect((await work.show(slow)).state).toBe('running');
  await tui.press('xy', '✓ Cancelled');
  expect((await work.show(slow)).state).toBe('cancelled');

  await repo.add([{ id: 'note', objective: '[write note.txt first draft]', checks: ['test -s note.txt'] }]);
  await tui.shows('Plans (1)');
  await tui.press('p', 'needs_review');
  await tui.press(KEYS.enter, 'e evidence');
  await tui.press('e', /pass +test -s note.txt/);
  await tui.press('d', '+first draft');
  await tui.press(`r[write note.txt second draft]${KEYS.enter}`, '✓ p:note is');
  expect((await repo.settled()).note.status).toBe('needs_review');
  await tui.shows(/Plans \(1\)[\s\S]*a accept/);
  await tui.press('ay', '✓ p:note is done');
  expect(repo.git('show', 'squad/p/result:note.txt')).toBe('second draft');

  tui.type('\x03');
  expect(await tui.ended).toBe(0);
});

test('a session shows its parts, and takes a retry and a message; a refusal keeps what was typed', async () => {
  const repo = project(squad);
  const gate = work.gate();
  const job = await begin(repo, 'fix', `[shell test -e ${gate.file}] [context 60000 100000] [fail invalid x1]`);
  await work.result(job);
  await repo.call('artifacts.post', { session_id: job.session_id, kind: 'notes', content: 'what we found' });
  const tui = await openTui(squad, { cwd: repo.cwd });
  await tui.shows(/› .* fix: \[shell/);
  await tui.press(KEYS.enter, /› fix +mock +mock-1 +failed .* ███░░ 60%[\s\S]*r retry/);
  await tui.press('ry', 'Sent to fix again');
  expect((await repo.list('jobs.list', {}))[0].retry_of).toBe(job.job_id);

  await tui.shows('r retry');
  await tui.press(`m\x1b[200~two\rlines\x1b[201~`, '> two↵lines');
  await tui.press(KEYS.enter, /mock: two\s+lines/);
  await tui.press('\t', 'main → fix: two lines');
  await tui.press('\t', /› .*notes .*what we found/);
  await tui.press(KEYS.enter, /^what we found/m);

  await tui.press('q\t\t', 'm message');
  await tui.press('mtoo late', '> too late');
  await repo.call('subagents.stop', { subagent_id: job.subagent_id, close: true });
  const { message, hint } = await work.queue(job, 'x').catch((error) => error);
  const refused = await tui.press(KEYS.enter, `✗ ${message.slice(0, 40)}`);
  expect(refused).toContain(hint.slice(0, 40));
  await tui.press('m', '> too late');
});

test("a parked turn shows no running time, and a plan's failed job offers no retry", async () => {
  const repo = project(squad);
  await work.result(await begin(repo, 'idle', '[ask Which? | a | b]'));
  const tui = await openTui(squad, { cwd: repo.cwd });
  await tui.shows(/idle +mock +mock-1 +asks +- /);
  expect(await tui.press('j', /idle \(.*parked/)).not.toMatch(/parked · [\d.]+s/);

  await repo.add([{ id: 'doomed', objective: '[fail invalid]' }]);
  expect(await tui.shows(/Plans \(1\)[\s\S]*› failed +doomed[\s\S]*m message/)).not.toContain('r retry');
});
