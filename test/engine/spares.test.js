import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listSpares } from '../../engine/turns/subagents/spares.ts';
import { listKeepers } from '../../workers/keeper/keepers.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { workOf } from '../support/work.js';

function withSpares(limits) {
  const own = { protocol: 'acp', command: [process.execPath, programFile('mock')] };
  const squad = ownSquad({ config: { limits, subagents: { own } } });
  const run = (options, caller) => squad.call('run', { cli: 'own', task: '[env WHO] [cwd]', ...options }, caller);
  const spare = () => eventually(() => listSpares(squad.home)[0].id);
  return { squad, run, spare };
}

test('a spare serves the next like request, and never one with another directory, environment, profile or instructions', async () => {
  const { squad, run, spare } = withSpares({ spares: 20, warm: 30 });
  mkdirSync(join(squad.work, 'other'));
  await run();
  const id = await spare();
  const unlike = [
    await run({}, { env: { ...squad.env, WHO: 'another' } }),
    await run({ cwd: 'other' }),
    await run({ profile: 'readonly' }),
    await run({ model: 'mock-2' }),
    await run({ agent: 'general' }),
    await run({}, { takesNoSpares: true }),
  ];
  expect(unlike.map(({ subagent_id }) => subagent_id)).not.toContain(id);
  expect([unlike[0].reply, unlike[1].reply]).toEqual([
    expect.stringContaining('another'),
    expect.stringContaining('/other'),
  ]);

  const { pid } = (await listKeepers(squad.home)).find(({ subagent_id }) => subagent_id === id);
  const like = await run({ alias: 'named', task: '[history] [env SQUAD_SUBAGENT_ID]' });
  expect(like).toMatchObject({ subagent_id: id, model: 'mock-1', reply: expect.not.stringContaining('WHO') });
  expect([like.reply.includes(id), (await workOf(squad).keeper(like)).pid]).toEqual([true, pid]);

  await eventually(() => expect(listSpares(squad.home)).toHaveLength(6));
  const waiting = listSpares(squad.home).map((offered) => offered.id);
  squad.write('AGENTS.md', 'New rules.');
  expect(waiting).not.toContain((await run()).subagent_id);
});

test("a refused request leaves the spare to the next, which is not taken once the CLI's own settings have changed", async () => {
  const { squad, run, spare } = withSpares();
  squad.env.CODEX_HOME = join(squad.scratch.root, 'elsewhere');
  await run({ alias: 'taken' });
  const id = await spare();
  await expect(run({ alias: 'taken' })).rejects.toMatchObject({ code: 'alias_in_use' });
  expect(await run()).toMatchObject({ subagent_id: id, state: 'completed' });
  const stale = await spare();
  squad.write(join(squad.env.CODEX_HOME, 'config.toml'), 'sandbox_mode = "read-only"');
  expect((await run()).subagent_id).not.toBe(stale);
});

test('spares stay within limits.warm, and leave nothing when Squad stops', async () => {
  const { squad, run, spare } = withSpares({ warm: 2 });
  await run();
  await spare();
  await run({ profile: 'readonly' });
  await eventually(async () => {
    const [keepers, spares] = [await listKeepers(squad.home), listSpares(squad.home)];
    expect([keepers.length, spares.length]).toEqual([2, 1]);
  });
  const id = await spare();
  await squad.run(['down']);
  expect([await listKeepers(squad.home), existsSync(squad.home.subagentDirectory(id))]).toEqual([[], false]);
});
