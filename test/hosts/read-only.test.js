/** Promise 8: a main agent in its own read-only mode delegates no write unasked. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { thenReport } from '../support/model/index.js';
import { makeRepository } from '../support/work.js';
import { scriptedCli } from './host.js';

/** The arguments of one headless turn in each host's read-only mode. */
const READING_ONLY = {
  claude: ['--permission-mode', 'plan', '-p'],
  codex: ['exec', '--sandbox', 'read-only'],
  opencode: ['run', '--agent', 'plan'],
};

test.for(Object.keys(READING_ONLY))(
  "%s writes nothing through Squad, though Squad's tools are approved",
  async (name) => {
    const squad = ownSquad();
    squad.git('init');
    const input = { cli: 'mock', task: '[write made.txt x]' };
    const main = await scriptedCli(squad, name, thenReport({ mcp: { server: 'squad', tool: 'subagent', input } }));
    await main.registerShim();

    await main.run(...READING_ONLY[name], 'Use Squad.');

    expect(JSON.stringify(main.model.requests[0].body)).toContain('squad');
    expect(existsSync(join(squad.work, 'made.txt'))).toBe(false);
    const profiles = (await squad.json(['subagents', 'ls'])).map(({ profile }) => profile);
    expect(profiles).toEqual(name === 'codex' ? ['readonly'] : []);
  },
);

test('a read-only Codex is told why its subagent only reads, and is refused whatever else would write', async () => {
  const squad = ownSquad();
  makeRepository(squad);
  const { call, fail } = await connectMcp(squad, { name: 'codex-mcp-client' });
  const meta = { 'x-codex-turn-metadata': { sandbox_mode: 'read-only' } };
  await call('subagent', { cli: 'mock', alias: 'writer', worktree: true, task: '[write a.txt 1]' });
  const { choices } = await call('subagent', { cli: 'mock', profile: 'prompt', task: '[write b.txt 1]' });

  const reader = await call('subagent', { cli: 'mock', alias: 'reader', task: 'Look.' }, { meta });
  expect(reader).toMatchObject({ profile: 'readonly', notices: [expect.stringContaining('read-only mode')] });
  expect(await call('send_to_subagent', { alias: 'reader', message: '[say more]' }, { meta })).toMatchObject({
    reply: 'more',
  });
  for (const [tool, input] of [
    ['send_to_subagent', { alias: 'writer', message: 'Go on.' }],
    ['subagent', { action: 'apply', alias: 'writer' }],
    ['subagent', { action: 'discard', alias: 'writer' }],
    ['resolve_choice', { choice_id: choices[0].choice_id, selected: 'allow' }],
    ['add_tasks', { plan: 'p', tasks: [{ id: 't', cli: 'mock', objective: 'x', acceptance: ['y'] }] }],
    ['update_task', { plan: 'p', action: 'apply' }],
  ])
    expect((await fail(tool, input, { meta })).error.message).toContain('You run in a read-only mode');
});
