/** What the lists say of a job that asks something or waits for a usage limit. */

import { beforeAll, expect, test } from 'vitest';
import { clock } from '../../cli/terminal/format.ts';
import { heldUp } from '../../engine/api/views/held-up.ts';
import { serve } from '../http/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { programFile } from '../support/squad.js';
import { workOf } from '../support/work.js';
import { openTui } from '../tui/fixture.js';

const mock = { protocol: 'acp', command: [process.execPath, programFile('mock')] };
const squad = sharedSquad({
  config: { subagents: { limited: mock } },
  env: { TZ: Intl.DateTimeFormat().resolvedOptions().timeZone },
});
const work = workOf(squad);
let asking;
let until;

beforeAll(async () => {
  asking = await work.run('Paint it [choice Which\x1b[2J colour? | red | blue]', { alias: 'painter' });
  const paused = await work.begin('[limit 600000]', { cli: 'limited', alias: 'sleeper' });
  until = new Date((await work.until(paused, ({ state }) => state === 'delayed')).retry_at).toISOString();
});

test.for(['jobs', 'subagents'])('squad %s ls has the question and the time', async (what) => {
  const { stdout } = await squad.run([what, 'ls']);
  const rowOf = (alias) => stdout.split('\n').find((row) => row.includes(alias));
  expect(rowOf('painter')).toMatch(/ asks .* Which.* colour\?$/);
  expect(rowOf('sleeper')).toContain(`paused to ${clock(until)}`);
  expect(stdout).not.toContain('\x1b');
});

test('JSON keeps its states, and has both as fields', async () => {
  const [{ call }, { get }] = await Promise.all([connectMcp(squad), serve(squad)]);
  const status = await call('subagent', { action: 'status' });
  const lists = [status.jobs, status.subagents, (await get('/v1/jobs')).jobs, (await get('/v1/subagents')).subagents];
  for (const rows of [...lists, await squad.json(['jobs', 'ls'])]) {
    const [painter, sleeper] = ['painter', 'sleeper'].map((name) => rows.find(({ alias }) => alias === name));
    expect(painter).toMatchObject({ status: 'choice_requested', asks: expect.stringContaining('colour?') });
    expect(sleeper).toMatchObject({ status: 'running', paused_until: until });
    expect([painter.paused_until, sleeper.asks]).toEqual([undefined, undefined]);
  }
  expect(status.jobs.map(({ state }) => state)).toEqual(['parked', 'delayed']);
});

test("so do the TUI's lists", async () => {
  const tui = await openTui(squad, { columns: 110 });
  await tui.shows(/painter .* asks .* Which.*\n.*sleeper .* paused to /);
  await tui.press('j', /paused to .* sleeper.*\n.* asks +painter .* Which.* colour\?/);
});

test('a retry after a failure is no pause, and a job whose question is answered asks nothing', async () => {
  const { store } = await squad.engine();
  const retrying = await work.until(await work.begin('[fail 500 x1]'), ({ state }) => state === 'delayed');
  expect(await heldUp(store, retrying)).toEqual({});
  await squad.call('choices.resolve', { choice_id: asking.choice.choice_id, selected: 'red', resume: false });
  expect((await squad.run(['jobs', 'ls'])).stdout).toMatch(/parked +painter .* Paint it/);
});
