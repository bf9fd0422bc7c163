/** Promise 8 for agent files: no limit is dropped, and no file is passed over in silence. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findCli } from '../../adapters/catalog.ts';
import { parseAgent } from '../../engine/config/agents/agent.ts';
import { loadHomeConfig } from '../../engine/config/load.ts';
import { chooseSetup } from '../../engine/config/setup/choose.ts';
import { sharedSquad } from '../support/fixtures.js';
import { refusal, workOf } from '../support/work.js';

const squad = sharedSquad({ config: { limits: { spares: 0 } } });
const work = workOf(squad);
const fileWith = (keys) => `---\ndescription: For a test\n${keys}\n---\nDo as you are told.\n`;

function setupFor(cli, keys) {
  const agent = { ...parseAgent(fileWith(keys), 'held.md'), source: 'user', path: 'held.md' };
  return chooseSetup(loadHomeConfig(squad.home, {}), findCli(cli), { agent });
}

describe('a limit that the CLI cannot enforce', () => {
  test.for([
    ['claude', 'tools: Read, Bash(git diff:*)', 'prompt'],
    ['claude', 'permissionMode: plan', 'readonly'],
    ['claude', 'permissionMode: default', 'prompt'],
    ['claude', 'hooks: { PreToolUse: [{ matcher: Bash }] }', 'prompt'],
    ['codex', 'tools: Read, Grep', 'readonly'],
    ['codex', 'tools: Read, Edit', 'prompt'],
    ['codex', 'disallowedTools: Bash', 'prompt'],
    ['codex', 'sandbox_mode: read-only', 'readonly'],
    ['kimi', 'readonly: true', 'readonly'],
    ['opencode', 'permission: { bash: { "*": ask, "git diff": allow } }', 'prompt'],
    ['opencode', 'tools: read, edit', 'prompt'],
  ])('on %s, %s lowers the level to %s and says why', ([cli, keys, level]) => {
    const { setup, notices } = setupFor(cli, keys);
    expect(setup.level).toBe(level);
    expect(notices).toContainEqual(expect.stringContaining(`It runs at the level ${level}, because`));
  });

  test('refuses the job where no level would keep it', () => {
    expect(() => setupFor('claude', 'tools: Read(src/**)')).toThrow('cannot limit which files are read');
  });

  test('binds what the subagent does', async () => {
    squad.write(squad.home.path('agents/planner-only.md'), fileWith('permissionMode: plan'));
    await work.run('[write by-planner.txt x] [shell touch by-planner.txt]', { agent: 'planner-only' });
    expect(existsSync(join(squad.work, 'by-planner.txt'))).toBe(false);
  });
});

test.for([
  ['tools: Read, Bash', ['read', 'bash']],
  ['tools: { "*": false, read: true }', ['read']],
  ['tools: Read, Bash, Edit, Write\npermission: { edit: deny }', ['read', 'bash']],
  ['tools: Read, Bash\ndisallowedTools: Bash(rm *)', ['read']],
])('%j leaves the level as it is on a CLI with a list of tools', ([keys, tools]) => {
  expect(setupFor('claude', keys).setup).toMatchObject({ level: 'workspace', tools });
});

test('a broken file refuses its name, and gives way to no namesake', async () => {
  const file = squad.write(squad.home.path('agents/general.md'), '---\ntools: read\ntools: all\n---\nOnly read.\n');
  squad.write(squad.home.path('agents/odd.md'), fileWith('permissionMode: careful'));
  await expect(work.run('x', { agent: 'general' })).rejects.toMatchObject(refusal('agent_not_found', file));
  await expect(work.run('x', { agent: 'odd' })).rejects.toMatchObject(refusal('agent_not_found', 'careful'));
});

test('every agent file is listed or named, whatever it or its folder is called', async () => {
  const found = ['plugins/a', 'skills/b', '.hidden/c', 'templates/d', '_e', 'README'];
  for (const name of found) squad.write(`.claude/agents/${name}.md`, fileWith('tools: read'));
  squad.write('.claude/agents/node_modules/f.md', fileWith('tools: read'));
  const { stdout, stderr } = await squad.run(['agents', 'ls', '--json']);
  for (const name of found) expect(stdout).toContain(`${name}.md`);
  expect(stdout + stderr).toContain('node_modules');
});
