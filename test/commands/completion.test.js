import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildProgram } from '../../cli/program.ts';
import { sharedSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { inTerminal } from '../support/terminal.js';
import { findShell, need } from '../support/tools.js';

const squad = sharedSquad({ redis: false, config: { subagents: { mine: { protocol: 'acp', command: ['agent'] } } } });
symlinkSync(programFile('squad'), join(squad.scratch.bin, 'squad'));
squad.write('release-notes.md');

/** How docs/commands.md says to load each script, and how to start the shell with no settings of this machine. */
const SHELLS = {
  bash: { load: 'eval "$(squad completion bash)"', args: ['--norc'] },
  zsh: { load: 'eval "$(squad completion zsh)"', args: ['-f'] },
  fish: { load: 'squad completion fish | source', args: ['--no-config', '-C', 'set fish_autosuggestion_enabled 0'] },
};

/** What is typed before a Tab, and what stands there after it. */
const LINES = {
  'squad inb': 'squad inbox',
  'squad jobs ls --state par': 'squad jobs ls --state parked',
  'squad run --background --cli=min': 'squad run --background --cli=mine',
  'squad run --file rel': 'squad run --file release-notes.md',
  'squad run "$(touch ran) it" --workt': 'squad run "$(touch ran) it" --worktree',
};

describe.each(Object.entries(SHELLS))('%s', (name, { load, args }) => {
  test('completes commands, flags, values and files, and runs nothing of the line', async ({ skip }) => {
    const program = need(findShell(name), name, skip);
    const terminal = inTerminal(squad, args, { program, columns: 160 });
    terminal.type(`${load}; echo "load""ed"\r`);
    await terminal.shows('loaded');
    for (const [typed, completed] of Object.entries(LINES)) {
      terminal.type(`${typed}\t`);
      await terminal.shows(completed);
      // Ctrl-U clears the line.
      terminal.type('\x15');
    }
    expect(existsSync(join(squad.work, 'ran'))).toBe(false);
    expect(existsSync(squad.home.path('run'))).toBe(false);
  });
});

const offered = (...words) =>
  execFileSync('squad', ['__complete', '--', ...words], { env: squad.env, cwd: squad.work, encoding: 'utf8' })
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t')[0]);

test('every command is offered, and a value is not taken for one', () => {
  const names = buildProgram().commands.map((command) => command.name());
  expect(offered('').sort()).toEqual([...names.filter((name) => name !== '__complete'), 'help'].sort());
  expect(offered('help', 'jobs', 'c')).toEqual(['cancel']);
  expect(offered('install', '--timeout', 'all', 'c')).toEqual(['codex', 'claude']);
  expect(offered('install', 'codex', '')).toEqual([]);
  expect(offered('run', '--model', '')).toEqual([]);
  expect(offered('tasks', 'add', '')).toEqual([':files']);
});

test('another shell is refused, with the ones that there are', async () => {
  const { code, stderr } = await squad.run(['completion', 'csh']);
  expect(stderr).toContain('bash, zsh, fish');
  expect(code).toBe(2);
});
