/** Plans and worktrees on a real repository with real CLIs, through the MCP shim. Only the models are scripted. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../plans/fixture.js';
import { connectMcp } from '../support/mcp.js';
import { squadWithFiveClis } from './five-clis.js';

const { squad, models } = squadWithFiveClis({ limits: { warm: 3 } });
const THREE = ['codex', 'claude', 'opencode'];

const testOf = (name, expression, expected) =>
  `require('node:assert').deepStrictEqual(require('../src/${name}.js')(${expression}), ${JSON.stringify(expected)});\n`;
const FILES = {
  'README.md': 'An exporter\n',
  'test/rows.js': testOf('rows', '{a: 1}', [['a', 1]]),
  'test/csv.js': testOf('csv', '{a: 1}', 'a,1'),
  'test/json.js': testOf('json', '{a: 1}', '["a",1]'),
  'test/main.js': testOf('main', '"csv", {a: 1, b: 2}', 'a,1\nb,2'),
  // Runs the test of each module that is there.
  'test.js': `for (const file of require('node:fs').readdirSync('src')) require('./test/' + file);\n`,
};

const writing = (name, code) => `mkdir -p src && echo 'module.exports = ${code};' > src/${name}.js`;
const lines = (each) => `(data) => require("./rows.js")(data).map(${each}).join(String.fromCharCode(10))`;
const verdict = (word, result, summary) => JSON.stringify({ verdict: word, summary, answers: [{ id: 'A1', result }] });

/** What the model does when the latest message holds those words. */
const COMMANDS = {
  'Task export:rows': writing('rows', 'Object.keys'),
  AssertionError: writing('rows', 'Object.entries'),
  'Task export:csv': `${writing('csv', lines('String'))} && echo stray >> README.md`,
  'outside the scope (src/csv.js): README.md': "echo 'An exporter' > README.md",
  'Task export:json': `${writing('json', lines('(row) => JSON.stringify(row)'))} && echo '// TODO' >> src/json.js`,
  'Drop the TODO': writing('json', lines('(row) => JSON.stringify(row)')),
  'Task export:main': writing('main', '(format, data) => require("./" + format + ".js")(data)'),
};

function script({ lastUserText: text, toolResults }) {
  if (text.includes('Review the task'))
    return text.includes('+// TODO') ? verdict('revise', 'fail', 'Drop the TODO') : verdict('pass', 'pass', 'Good');
  if (toolResults.length > 0) return JSON.stringify({ outcome: 'done', summary: 'Written and tested' });
  return { shell: Object.entries(COMMANDS).find(([words]) => text.includes(words))[1] };
}

const task = (id, cli, more) => ({
  id,
  cli,
  objective: `Write src/${id}.js`,
  acceptance: ['Its test passes, and it is finished'],
  scope: [`src/${id}.js`],
  checks: [`node test/${id}.js`],
  accept: 'checks',
  ...more,
});

async function coordinate(repo) {
  const mcp = await connectMcp(squad, { cwd: repo.cwd, env: { SQUAD_MAX_WAIT: '160s' } });
  const notices = [];
  const call = async (tool, input) => {
    const value = await mcp.call(tool, input);
    notices.push(...(value.notices ?? []));
    return value;
  };
  return { call, notices, fail: mcp.fail };
}

test('a diamond on three CLIs, with a repair, a stray and a review, reaches the checkout only by apply', async () => {
  for (const cli of THREE) models[cli].script = script;
  const repo = project(squad, FILES);
  const { call, notices } = await coordinate(repo);
  const plan = 'export';
  const added = await call('add_tasks', {
    plan,
    checks: ['node test.js'],
    tasks: [
      task('rows', 'codex'),
      task('csv', 'opencode', { depends_on: ['rows'] }),
      task('json', 'claude', { depends_on: ['rows'], reviewer: { cli: 'codex' } }),
      task('main', 'codex', { depends_on: ['csv', 'json'], accept: 'manual' }),
    ],
  });
  expect(added.plan.stops_at).toEqual(['main']);

  const { tasks } = await call('get_tasks', { plan, wait_ms: 160_000 });
  expect(tasks.map(({ status, blocker }) => blocker ?? status)).toEqual(['done', 'done', 'done', 'needs_review']);
  const show = (id) => call('get_tasks', { plan, task: id });
  const setbacks = async (id) => (await show(id)).history.flatMap(({ note }) => note ?? []);
  expect(await setbacks('rows')).toEqual(['sent back: `node test/rows.js` failed (exit 1).']);
  expect(await setbacks('csv')).toEqual(['sent back: These changes are outside the scope (src/csv.js): README.md.']);
  expect(await setbacks('json')).toEqual(['sent back by the reviewer']);
  expect((await show('json')).evidence.review).toMatchObject({ result: 'pass', reviewer: 'codex' });
  expect(await show('main')).toMatchObject({
    report: { outcome: 'done' },
    evidence: { result: 'pass', changed_files: ['src/main.js'] },
    packet: expect.stringMatching(/### csv[\s\S]*Written and tested/),
  });
  // Each repair went to the conversation that had done the work.
  for (const cli of THREE)
    expect(
      models[cli].requests.some(({ userTexts }) =>
        /## Task[\s\S]*(did not pass|sent your work back)/.test(userTexts.join()),
      ),
    ).toBe(true);

  expect(await call('update_task', { plan, task: 'main', action: 'accept' })).toMatchObject({
    status: 'done',
    reviewed_by: expect.stringContaining('main agent'),
  });
  const copy = join(squad.scratch.root, 'result');
  squad.git('clone', '--branch', 'squad/export/result', repo.cwd, copy);
  for (const file of ['test.js', 'test/main.js']) execFileSync(process.execPath, [file], { cwd: copy, env: squad.env });
  expect(repo.git('status', '--porcelain', '--ignored')).toBe('');

  await call('update_task', { plan, action: 'apply' });
  expect(repo.git('status', '--porcelain', '-uall').split('\n')).toEqual(
    ['csv', 'json', 'main', 'rows'].map((name) => `?? src/${name}.js`),
  );
  expect(notices).toEqual([
    expect.stringContaining('Credentials were withheld'),
    expect.stringContaining('export:main has passed its checks and waits for you'),
    expect.stringContaining('The plan export is done'),
  ]);
});

test('one task is tried on three CLIs from one snapshot, and one way is kept', async () => {
  for (const cli of THREE)
    models[cli].script = ({ toolResults }) =>
      toolResults.length > 0 ? 'Done.' : { shell: `echo ${cli} | cat draft.txt - > way.txt` };
  const repo = project(squad);
  repo.write('draft.txt', 'uncommitted\n');

  const ways = await squad.json(['run', '--worktree', '--cli', THREE.join(), '--alias', 'try', 'Finish the draft'], {
    cwd: repo.cwd,
  });

  const worktree = { base: ways[0].worktree.base, changed_files: ['way.txt'] };
  expect(ways).toMatchObject(THREE.map((cli) => ({ cli, state: 'completed', worktree })));
  expect(repo.git('status', '--porcelain')).toBe('?? draft.txt');
  expect((await repo.run(['subagents', 'diff', 'try-opencode'])).stdout).toContain('+opencode');
  await repo.run(['subagents', 'apply', 'try-claude']);
  expect(repo.read('way.txt')).toBe('uncommitted\nclaude\n');
});

test('a reviewer that always gets 429 could not run, which is neither a pass nor a failure', async () => {
  models.pi.script = () => ({ error: { status: 429, message: 'Rate limit reached. Try again in 1s.' } });
  const repo = project(squad);
  const { call, notices } = await coordinate(repo);
  const tasks = [task('a', 'mock', { objective: '[write src/a.js 1]', checks: [], reviewer: { cli: 'pi' } })];
  await call('add_tasks', { plan: 'p', tasks });

  expect(await call('get_tasks', { plan: 'p', task: 'a', wait_ms: 160_000 })).toMatchObject({
    status: 'blocked',
    blocker: expect.stringMatching(/no verdict.*usage limit/),
    evidence: { result: 'pass', review: { result: 'could_not_run' } },
  });
  expect(repo.merged()).toEqual([]);
  expect(notices).toContainEqual(expect.stringContaining('p:a is blocked: The reviewer gave no verdict'));
});
