import { expect, test } from 'vitest';
import { project } from '../plans/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { inTerminal } from '../support/terminal.js';
import { workOf } from '../support/work.js';
import { KEYS, openTui } from './fixture.js';

const squad = sharedSquad();
const work = workOf(squad);
const rowsOf = (text) => text.split('\n');

test('it fills the terminal, follows a resize, keeps wide characters in their columns, and obeys NO_COLOR', async () => {
  const repo = project(squad);
  await repo.call('run', { cli: 'mock', alias: 'wide', task: `${'漢字🎉'.repeat(40)}end` });
  const tui = await openTui(squad, { cwd: repo.cwd, env: { NO_COLOR: '1', CI: 'true' } });
  await tui.shows('Enter open');
  const fills = (columns, rows) => (text) =>
    rowsOf(text).length === rows && rowsOf(text)[0].length === columns && text.endsWith('q back');
  const narrow = await tui.press(KEYS.enter, (text) => text.includes('mock: 漢字') && fills(80, 24)(text));
  // The prompt, then the reply, with no character lost at an edge.
  expect(narrow.match(/漢/g)).toHaveLength(80);

  tui.resize(160, 50);
  await tui.shows((text) => fills(160, 50)(text) && /│ .*main → wide: 漢字/.test(text));
  tui.resize(8, 3);
  await tui.shows((text) => text.startsWith('[s Sess…'));
  tui.resize(80, 24);
  expect(await tui.shows((text) => text.includes('mock: 漢字') && fills(80, 24)(text))).toBe(narrow);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it looks for colour codes
  expect(tui.raw).not.toMatch(/\x1b\[[\d;]*m/);
});

test.each([
  ['q', (tui) => tui.type('q'), 0],
  ['SIGTERM', (tui) => process.kill(tui.pid, 'SIGTERM'), 143],
])('%s gives the terminal back', async (_way, leave, code) => {
  const tui = await openTui(squad);
  leave(tui);
  expect(await tui.ended).toBe(code);
  expect(tui.text()).toBe('');
  expect(tui.raw.slice(tui.raw.lastIndexOf('\x1b[?2004l'))).toBe('\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l');
});

test('without a terminal it says so', async () => {
  for (const program of ['squad', 'agent-squad']) {
    expect(await squad.run(['tui'], { program })).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('needs a terminal'),
    });
  }
});

test("a subagent's escape sequences reach the terminal from no view and no command", async () => {
  const repo = project(squad);
  const evil = 'a\x1b[31;4321mb\x1b]0;title\x07c\x9b4321Ad\x1bce\u202ef';
  const said = evil.replaceAll(']', '\\]');
  const { session_id } = await repo.call('sessions.start', { task: evil });
  const task = `[shell echo '${said}'] [say ${said}] [ask ${said}? | ${said} | no]`;
  const { job_id } = await repo.call('run', { cli: 'mock', alias: 'evil', task });
  await repo.call('artifacts.post', { session_id, kind: evil, path: evil, content: `body ${evil}` });
  await repo.add([
    { id: 't', objective: `[write x.txt ${said}] [say ${said}]`, checks: ['cat x.txt; false'], rounds: 0 },
  ]);
  await repo.settled();
  const expectHarmless = ({ raw }) => {
    for (const part of ['\x1b[31;4321', '\x1b]', '\x07', '\x9b', '\x1bc', '\u202e']) expect(raw).not.toContain(part);
    expect(raw).toMatch(/ab\S*cdef/);
  };

  const tui = await openTui(squad, { cwd: repo.cwd, columns: 160, rows: 50 });
  await tui.shows('abcdef');
  await tui.press(KEYS.down + KEYS.enter, /└ ✓ .*abcdef[\s\S]*Asks: abcdef/);
  await tui.press(KEYS.expand, '│ ✓ abcdef');
  await tui.press(`\t\t${KEYS.enter}`, 'body abcdef');
  await tui.press('c1', '› 1. abcdef');
  await tui.press('qj', /asks +evil/);
  await tui.press('p', 'Tasks of p');
  await tui.press(KEYS.enter, 'd diff');
  await tui.press('d', '+abcdef');
  expectHarmless(tui);

  for (const command of [
    ['jobs', 'ls'],
    ['jobs', 'show', job_id],
    ['jobs', 'logs', job_id],
    ['choices', 'ls'],
    ['sessions', 'show', session_id],
    ['tasks', 'show', 'p:t'],
    ['subagents', 'diff', 't'],
    ['inbox'],
  ]) {
    const terminal = inTerminal(squad, command, { cwd: repo.cwd, columns: 200 });
    await terminal.ended;
    expectHarmless(terminal);
  }
  const waiting = inTerminal(squad, ['wait', job_id], { cwd: repo.cwd });
  await waiting.shows('A number');
  waiting.type('1\r');
  expect(await waiting.ended).toBe(0);
  expectHarmless(waiting);
});

test("run previews as much as Squad's config or pi's says, and with Ctrl+O draws what jobs logs prints", async () => {
  const repo = project(squad);
  repo.write('.pi/settings.json', JSON.stringify({ fastSubagent: { previewLines: 1, promptPreviewLines: 1 } }));
  repo.write('squad.yml', 'display: { previewLines: 2 }');
  const gate = work.gate();
  const prompt = `first\n[say before] [shell echo out] [say \none\ntwo\nthree]\n${gate.wait}`;
  const run = inTerminal(squad, ['run', '--cli', 'mock', prompt], { cwd: repo.cwd, columns: 120 });
  await run.shows(/running.*\n> first …\n└ ✓ .*echo out\n… two\n {2}three\nCtrl\+O expands/);
  run.type(KEYS.expand);
  const expanded = await run.shows(/before\n├ .*echo out\n│ ✓ out\n[\s\S]*three\nCtrl\+O collapses/);

  const [{ job_id }] = await squad.json(['jobs', 'ls'], { cwd: repo.cwd });
  const logs = inTerminal(squad, ['jobs', 'logs', '-f', job_id], { columns: 120 });
  expect(await logs.shows(/^three$/m)).toBe(rowsOf(expanded).slice(1, -1).join('\n'));
  gate.open();
  expect([await run.ended, await logs.ended]).toEqual([0, 0]);
});
