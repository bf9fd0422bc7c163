/** `uninstall` leaves a file as `install` found it. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownSquad } from '../support/fixtures.js';

const pretty = (value) => `${JSON.stringify(value, null, 2)}\n`;
const [CLAUDE, OPENCODE] = ['.claude/settings.json', '.config/opencode/opencode.json'];

function userWith(name, text) {
  const squad = ownSquad({ redis: false });
  squad.env.PATH = squad.scratch.bin;
  const file = join(squad.env.HOME, name);
  if (text !== undefined) squad.write(file, text);
  const must = async (...args) => expect(await squad.run(args)).toMatchObject({ code: 0 });
  return { squad, file, must, read: () => readFileSync(file, 'utf8') };
}

test.for([
  ['claude', CLAUDE, pretty({ model: 'opus', hooks: { PreToolUse: [], Stop: [] } })],
  ['claude', CLAUDE, pretty({ permissions: { allow: [] } })],
  ['claude', CLAUDE, '{"permissions":{"allow":["mcp__squad__*"]}}'],
  ['claude', '.claude.json', '{\r\n\t"mcpServers": {}\r\n}'],
  ['opencode', OPENCODE, pretty({ theme: 'system' })],
  ['opencode', OPENCODE, pretty({ permission: { 'squad_*': 'ask' }, agent: { plan: {} } })],
  ['codex', '.codex/config.toml', 'model = "m1" # mine\n\n\n[mcp_servers]'],
  ['kimi', '.kimi-code/config.toml', 'default_model = "m1"'],
  ['pi', '.pi/agent/mcp.json', ''],
])('%s: %s with %j gets its bytes back, though Squad was installed twice', async ([cli, name, text]) => {
  const { must, read } = userWith(name, text);
  await must('install', cli);
  await must('install', cli, '--approve', ...(cli === 'claude' ? ['--hooks'] : []));
  await must('uninstall', cli);
  expect(read()).toBe(text);
});

test('a file that install made goes again', async () => {
  const { must, file } = userWith(OPENCODE);
  await must('install', 'opencode', '--approve');
  expect(existsSync(file)).toBe(true);
  await must('uninstall', 'opencode');
  expect(existsSync(file)).toBe(false);
});

test('what the user has changed since stays, and so do their empty lists', async () => {
  const found = { hooks: { Stop: [] } };
  const { squad, must, file, read } = userWith(CLAUDE, pretty(found));
  await must('install', 'claude', '--approve', '--hooks');
  squad.write(file, pretty({ ...JSON.parse(read()), model: 'opus' }));
  await must('uninstall', 'claude');
  expect(JSON.parse(read())).toEqual({ ...found, model: 'opus' });
});
