/** A day's work on a real npm library, picomatch, with real CLIs. Only the models are scripted. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../plans/fixture.js';
import { connectMcp } from '../support/mcp.js';
import { projectRoot } from '../support/scratch.js';
import { CLIS, squadWithFiveClis } from './five-clis.js';

const { squad, models } = squadWithFiveClis({ limits: { warm: 3 } });

/** The installed package as a repository, with a test command, since none is published. */
function library() {
  const root = join(projectRoot, 'node_modules/picomatch');
  const paths = ['index.js', 'posix.js', 'README.md', ...readdirSync(join(root, 'lib')).map((name) => `lib/${name}`)];
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), 'utf8')]));
  files['package.json'] = JSON.stringify({ name: 'picomatch', scripts: { test: 'node --test' } });
  files['test/glob.js'] = "require('node:assert')(require('..').isMatch('a.js', '*.js'));\n";
  return project(squad, files);
}

const evaluate = ({ cwd }, expression) =>
  execFileSync(process.execPath, ['-p', expression], { cwd, env: squad.env, encoding: 'utf8' }).trim();

test('implement in a worktree, have another CLI review it, fix it and commit, in four tool calls', async () => {
  const repo = library();
  repo.write('notes.txt', 'MY SCRATCH\n');
  const naive = 'module.exports.filter = (list, glob) => list.filter(module.exports(glob));';
  models.codex.script = ({ lastUserText, toolResults }) => {
    if (toolResults.length > 0) return 'Done.';
    if (!lastUserText.includes('index as')) return { shell: `echo '${naive}' >> index.js` };
    return {
      shell: `git checkout HEAD~ -- index.js && echo '${naive.replace('module.exports(glob)', '(name) => module.exports.isMatch(name, glob)')}' >> index.js`,
    };
  };
  models.claude.script = ({ lastUserText: text }) =>
    text.includes(`+${naive}`) && !text.includes('MY SCRATCH')
      ? 'The matcher gets the index as its second argument.'
      : 'I was not shown the change.';
  const { call } = await connectMcp(squad, { cwd: repo.cwd, env: { SQUAD_MAX_WAIT: '160s' } });
  const checks = ['npm test'];

  const work = await call('subagent', {
    cli: 'codex',
    alias: 'impl',
    worktree: true,
    checks,
    task: 'Add filter(list, glob). It gives the matches.',
  });
  const review = await call('subagent', { cli: 'claude', review_of: 'impl', task: 'Review the new function' });
  const fix = await call('send_to_subagent', {
    alias: 'impl',
    message: review.reply,
    checks,
    soft_timeout_ms: 160_000,
  });
  const shipped = await call('subagent', { action: 'apply', alias: 'impl', commit: true });

  expect([work, fix]).toMatchObject(Array(2).fill({ status: 'completed', checks: [{ result: 'pass' }] }));
  expect(shipped.commits).toMatchObject([{ subject: 'Add filter(list, glob)' }]);
  expect(evaluate(repo, "require('.').filter(['a.js', 'b.md', 'c.js'], '*.js').join()")).toBe('a.js,c.js');
  expect([repo.git('status', '--short'), repo.git('branch')]).toEqual(['?? notes.txt', '* main']);
});

test('a plan of six tasks loses one, moves onto a newer main, and is shipped as commits', async () => {
  const repo = library();
  const names = ['first', 'last', 'count', 'every', 'some', 'none'];
  for (const cli of CLIS)
    models[cli].script = ({ lastUserText, toolResults }) => {
      const name = /Task helpers:(\w+)/.exec(lastUserText)?.[1];
      if (toolResults.length > 0 || !name) return JSON.stringify({ outcome: 'done', summary: 'Written' });
      return { shell: `echo 'module.exports = "${name}";' > lib/${name}.js` };
    };
  const tasks = names.map((id, index) => ({
    id,
    cli: CLIS[index % CLIS.length],
    title: `Add the helper ${id}`,
    scope: [`lib/${id}.js`],
  }));
  const plan = {
    plan: 'helpers',
    checks: ['npm test'],
    concurrency: 3,
    defaults: { accept: 'checks', acceptance: ['It loads'] },
    tasks,
  };
  const tasksCommand = async (...args) => {
    const { code, stderr } = await repo.run(
      ['tasks', ...args],
      args[0] === 'add' ? { input: JSON.stringify(plan) } : {},
    );
    expect(code, stderr).toBe(0);
  };

  await tasksCommand('add', '-');
  await tasksCommand('wait', 'helpers');
  repo.commit('CHANGELOG.md', 'Newer\n', 'Begin a changelog');
  await tasksCommand('drop', 'helpers:count');
  await tasksCommand('sync', 'helpers');
  await tasksCommand('apply', 'helpers', '--commit');

  const kept = names.filter((name) => name !== 'count');
  const subjects = repo.git('log', '--format=%s').split('\n');
  expect(subjects.slice(0, 5).sort()).toEqual(kept.map((name) => `Add the helper ${name}`).sort());
  expect(subjects.slice(5)).toEqual(['Begin a changelog', 'first']);
  expect(evaluate(repo, `${JSON.stringify(kept)}.map((name) => require('./lib/' + name)).join()`)).toBe(kept.join());
  expect([repo.git('status', '--short'), repo.git('log', '--', 'lib/count.js')]).toEqual(['', '']);
}, 400_000);
