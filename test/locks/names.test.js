import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { project } from '../plans/fixture.js';
import { pathsBelow } from '../support/files.js';
import { sharedSquad } from '../support/fixtures.js';
import { refusal, workOf } from '../support/work.js';

const terminal = (...command) => ({ protocol: 'pty', command });
const squad = sharedSquad({
  config: {
    subagents: {
      passing: terminal('sh', '-c', 'printf "<%s>" "$@"', 'sh', '{prompt}'),
      pasting: terminal('env', 'sh', '-ec', 'echo "{prompt}"'),
    },
  },
});
const work = workOf(squad);
const SHELL_WORDS = '$(touch RAN);`touch RAN`\'"';
const strays = () => pathsBelow(squad.scratch.root).filter((path) => path.endsWith('/RAN'));

// The commands in these names all make a file called RAN.
afterAll(() => expect(strays()).toEqual([]));

describe('what cannot be a name is refused', () => {
  const repo = project(squad);

  test.for([
    ['alias', '--help', 'validation_error'],
    ['alias', 'two\nlines', 'validation_error'],
    ['model', '--dangerously-skip-permissions', 'validation_error'],
    ['model', 'a\0b', 'validation_error'],
    ['reasoning_effort', '-c', 'validation_error'],
    ['permission_profile', 'constructor', 'permission_profile_unknown'],
    ['cli', '/bin/sh', 'unknown_cli_type'],
    ['agent', '../../README', 'agent_not_found'],
    ['host', '../elsewhere', 'validation_error'],
    ['base', '--output=RAN', 'validation_error'],
    ['base', SHELL_WORDS, 'validation_error'],
    ['base', 'a\0b', 'validation_error'],
  ])('%s %j', async ([option, value, code]) => {
    await expect(repo.call('run', { cli: 'mock', task: 'hi', [option]: value })).rejects.toMatchObject({ code });
  });

  test.for(['--force', '../up', 'a/b', 'a b', SHELL_WORDS, 'x.lock'])('a plan or task called %j', async (name) => {
    const invalid = refusal('validation_error', 'takes up to 48');
    await expect(repo.add([{ id: 'a', objective: 'x' }], { plan: name })).rejects.toMatchObject(invalid);
    await expect(repo.add([{ id: name, objective: 'x' }])).rejects.toMatchObject(invalid);
  });

  test('a scope or rubric outside the repository', async () => {
    squad.write('../rubric.yml', '{version: "1", questions: [Outside?]}');
    await expect(repo.add([{ id: 'a', objective: 'x', scope: ['src/../..'] }])).rejects.toThrow(
      'leaves the repository',
    );
    const reviewed = [{ id: 'a', objective: 'x', reviewer: true }];
    await expect(repo.add(reviewed, { rubric: '../rubric.yml' })).rejects.toThrow('leads out of the repository');
  });
});

describe('what is accepted stays text', () => {
  test('an alias and the branch that the user is on lead to no other path or command', async () => {
    const repo = project(squad);
    repo.git('update-ref', 'refs/heads/--output=RAN', 'HEAD');
    repo.git('symbolic-ref', 'HEAD', 'refs/heads/--output=RAN');
    const alias = `../../../${SHELL_WORDS}`;
    const job = await repo.call('run', {
      cli: 'mock',
      alias,
      worktree: true,
      task: '[write a 1] [env SQUAD_ALIAS]',
    });
    expect(job.reply).toContain(alias);
    expect(dirname(job.worktree.path)).toBe(squad.home.path('worktrees'));
    expect(job.worktree.branch).toMatch(/^squad\/[\w-]+$/);
    await repo.call('subagents.apply', { alias });
    expect(repo.read('a')).toBe('1');
  });

  test('files named like flags, patterns and commands are checked, merged and applied as they are', async () => {
    const repo = project(squad);
    const names = ['--output=RAN', '-rf', ':(exclude)x', '*', SHELL_WORDS, 'two\nlines'];
    const write = `for (const name of ${JSON.stringify(names)}) require('fs').writeFileSync(name, 'made');`;
    const objective = `[shell node ${squad.write('../write.cjs', write)}]`;
    await repo.add([{ id: 'a', title: `--amend ${SHELL_WORDS}`, objective, accept: 'checks', checks: ['true'] }]);
    expect((await repo.settled()).a).toMatchObject({ status: 'done', changed_files: names.toSorted() });
    await repo.call('plans.apply', { plan: 'p' });
    expect(names.map(repo.read)).toEqual(names.map(() => 'made'));
  });

  test('a prompt is one argument of a terminal program, and never part of a script', async () => {
    const first = await work.run(`--help ${SHELL_WORDS}`, { cli: 'passing' });
    expect(first.reply.split('\n')[0]).toBe(`< --help ${SHELL_WORDS}`);
    expect(first.reply).not.toContain('><');
    expect((await work.send(first, '@arguments.txt')).reply).toBe('< @arguments.txt>');
    const pasted = await work.run('$(touch RAN)', { cli: 'pasting' });
    expect(pasted.error).toMatchObject(refusal('cli_failed', 'a shell would run the prompt'));
    expect(existsSync(join(squad.work, 'RAN'))).toBe(false);
  });
});
