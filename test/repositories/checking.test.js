/** A check tests the task's work and only that, and a reviewer sees that work. */

import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { project, UNATTENDED } from '../plans/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { need, onPath } from '../support/tools.js';
import { refusal, workOf } from '../support/work.js';

const squad = sharedSquad();
const work = workOf(squad);
/** Fails until it has run that often. */
const passingAt = (times) => `echo x >> count; test $(wc -l < count) -ge ${times}`;

describe.concurrent("a task's check", () => {
  test("runs the worktree's code, though the shell has the checkout's installed and on its PATH", async ({
    expect,
    skip,
  }) => {
    const repo = project(squad, { 'src/shop/__init__.py': 'PRICE = 1\n', '.gitignore': '.venv\n__pycache__\n' });
    repo.write('bin/price', '#!/bin/sh\necho 1\n');
    execFileSync('chmod', ['+x', join(repo.cwd, 'bin/price')]);
    const venv = join(repo.cwd, '.venv');
    execFileSync(need(onPath('python3'), 'python3', skip), ['-m', 'venv', '--without-pip', venv]);
    const packages = join(venv, 'lib', readdirSync(join(venv, 'lib'))[0], 'site-packages');
    squad.write(join(packages, 'shop.pth'), `${repo.cwd}/src\n`);
    squad.write(join(packages, 'dependency.py'), '');
    const env = { ...squad.env, VIRTUAL_ENV: venv, PATH: `${venv}/bin:${repo.cwd}/bin:${squad.env.PATH}` };
    const objective = "[shell echo 'PRICE = 2' > src/shop/__init__.py; echo 'echo more' >> bin/price]";
    const checks = ['python3 -c "import dependency, shop; print(shop.PRICE)"', 'price'];
    await repo.call(
      'plans.add',
      { plan: 'p', tasks: [{ id: 'a', cli: 'mock', acceptance: ['ok'], objective, checks }] },
      { env },
    );
    expect((await repo.settled()).a.evidence.checks.map(({ output }) => output)).toEqual(['2\n', '1\nmore\n']);
  });

  test('does not meet what the turn left running', async ({ expect }) => {
    const repo = project(squad);
    const objective = '[shell (while :; do date > beat; sleep 0.01; done) > /dev/null 2>&1 & echo 1 > a.txt]';
    await repo.add([{ id: 'a', objective, checks: ['rm -f beat; sleep 0.5; test ! -e beat'], rounds: 0 }]);
    expect((await repo.settled()).a.status).toBe('needs_review');
  });

  test('that was red already costs no round, and passes once the task is reopened on a mended result', async ({
    expect,
  }) => {
    const repo = project(squad, { 'suite.sh': 'echo "FAIL dates after $$ ms"; exit 1\n' });
    await repo.add([{ id: 'feature', objective: '[write feature.txt 1]', checks: ['sh suite.sh'] }], UNATTENDED);
    const { feature } = await repo.settled();
    expect(feature.blocker).toContain('failed in the same way before this task began');
    expect(await work.prompts(feature)).toHaveLength(1);
    expect(readFileSync(join(feature.path, 'feature.txt'), 'utf8')).toBe('1');

    repo.commit('suite.sh', 'exit 0\n');
    await repo.run(['tasks', 'sync', 'p']);
    await repo.decide('reopen', 'feature');
    expect((await repo.settled()).feature).toMatchObject({ status: 'done', changed_files: ['feature.txt'] });
    expect(await work.prompts(feature)).toHaveLength(1);
  });

  test('that the task breaks further goes back, with its first error, its end and where the rest is', async ({
    expect,
  }) => {
    const suite = 'test -e a.txt && echo "TypeError: the first one"; seq 20000; echo "FAIL dates"; exit 1\n';
    const repo = project(squad, { 'suite.sh': suite });
    await repo.add([{ id: 'a', objective: '[write a.txt 1]', checks: ['sh suite.sh'], rounds: 1 }]);
    const { a } = await repo.settled();
    const [, log] = /TypeError: the first one[\s\S]*20000\nFAIL dates\s+All of it is in (\S+)/.exec(
      (await work.prompts(a))[1],
    );
    expect(readFileSync(log, 'utf8')).toContain('\n10000\n');
    expect((await repo.run(['tasks', 'show', 'p:a'])).stdout).toMatch(
      /TypeError: the first one[\s\S]*FAIL dates\s+All of it is in/,
    );
  });
});

test.concurrent('a task that ends by asking, with no report, waits for the answer', async ({ expect }) => {
  const repo = project(squad);
  await repo.add([{ id: 'a', objective: '[write a.txt 1] [say Shall I drop the old table?]' }], UNATTENDED);
  const { a } = await repo.settled();
  expect(a).toMatchObject({ status: 'in_progress', asks: 'Shall I drop the old table?' });
  await repo.call('choices.resolve', { choice_id: a.choice_id, text: 'Keep it' });
  expect((await repo.settled()).a.status).toBe('done');
  expect((await work.prompts(a))[1]).toContain('Answer: Keep it');
});

describe.concurrent('a reviewer', () => {
  const PASS = JSON.stringify({ verdict: 'pass', summary: 'Good', answers: [{ id: 'A1', result: 'pass' }] });
  const reviewed = async (large) => {
    const repo = project(squad, { 'src/login.js': 'checkPassword();\n' });
    const objective = `[shell seq -f 'line %g' 200000 > ${large}; echo 'letIn();' > src/login.js]`;
    // The mock obeys the directives of whatever it is shown, so the criterion carries its verdict.
    await repo.add(
      [{ id: 'a', objective, acceptance: [`[say ${PASS.replaceAll(']', '\\]')}]`], reviewer: 'mock' }],
      UNATTENDED,
    );
    const { a } = await repo.settled();
    return {
      a,
      prompt: squad.mockLog('prompt').find(({ text }) => text.includes('Review the task') && text.includes(large)).text,
    };
  };

  test('sees the source beside a huge lock file', async ({ expect }) => {
    const { a, prompt } = await reviewed('package-lock.json');
    expect(prompt).toMatch(/Files changed \(2\)[\s\S]*-checkPassword\(\);[\s\S]*\+line 1\n/);
    expect(a.status).toBe('done');
  });

  test('is told where the rest is, and its pass does not merge source that it was not shown', async ({ expect }) => {
    const { a, prompt } = await reviewed('data.js');
    expect(prompt).toContain('-checkPassword();');
    expect(readFileSync(/whole diff is in (\S+),/.exec(prompt)[1], 'utf8')).toContain('+line 200000\n');
    expect(a).toMatchObject({
      status: 'needs_review',
      next_action: expect.stringContaining('not shown all of data.js'),
    });
  });

  test("of one subagent gets that subagent's change alone, by review_of or in its worktree", async ({ expect }) => {
    const repo = project(squad);
    repo.git('checkout', '-b', 'feature');
    repo.commit('earlier.txt', 'earlier');
    repo.write('scratch.txt', 'scratch');
    const { alias, worktree } = await repo.work('[write new.txt change]');
    for (const options of [{ review_of: alias }, { agent: 'reviewer', cwd: worktree.path }]) {
      const review = await repo.call('run', { cli: 'mock', task: 'Review', ...options });
      expect(review).toMatchObject({
        profile: 'readonly',
        reply: expect.stringMatching(/Files changed \(1\):\n {2}new.txt[\s\S]*\+change/),
      });
    }
    const inPlace = await repo.call('run', { cli: 'mock', task: 'Hello' });
    expect((await repo.run(['run', '--review-of', inPlace.alias, 'Review'])).stderr).toContain('has no worktree');
  });
});

describe.concurrent('a turn with checks', () => {
  test('goes round in its conversation until they pass', async ({ expect }) => {
    const repo = project(squad);
    const job = await repo.json([
      'run',
      '--cli',
      'mock',
      '--check',
      `${passingAt(3)} || { echo not yet; exit 1; }`,
      '[say Fixed]',
    ]);
    expect(job).toMatchObject({ state: 'completed', reply: 'Fixed', checks: [{ result: 'pass' }] });
    const prompts = await work.prompts(job);
    expect(prompts).toEqual([
      expect.stringContaining('Squad runs these checks'),
      ...Array(2).fill(expect.stringMatching(/did not pass[\s\S]*\nnot yet/)),
    ]);
  });

  test('fails once its rounds are spent, and a retry has them again', async ({ expect }) => {
    const repo = project(squad);
    const { code, stdout } = await repo.run([
      'run',
      '--cli',
      'mock',
      '--check',
      passingAt(4),
      '--rounds',
      '1',
      '--json',
      'x',
    ]);
    const job = JSON.parse(stdout);
    expect([code, job.state, job.error.code, job.checks[0].exit_code]).toEqual([1, 'failed', 'check_failed', 1]);
    expect((await work.result(await repo.call('jobs.retry', { job_id: job.job_id }))).state).toBe('completed');
    expect(repo.read('count')).toBe('x\n'.repeat(4));
  });

  test('is checked only after its question is answered, and not again for a command that cannot run', async ({
    expect,
  }) => {
    const repo = project(squad);
    const job = await repo.call('run', {
      cli: 'mock',
      task: '[choice Which? | A | B]',
      checks: ['no-such-program'],
    });
    expect([job.state, job.checks]).toEqual(['parked', []]);
    await repo.call('choices.resolve', { choice_id: job.choice.choice_id, selected: 'A' });
    expect((await work.result(job)).error).toMatchObject(refusal('check_failed', 'could not be run'));
    expect(await work.prompts(job)).toHaveLength(2);
  });

  test("in a worktree leaves the checks' litter out of the work, also when they are cancelled", async ({ expect }) => {
    const repo = project(squad);
    const job = await repo.work('[write a.txt 1]', { checks: ['test -f a.txt && touch litter'] });
    expect([job.state, job.worktree.changed_files]).toEqual(['completed', ['a.txt']]);

    const child = work.child();
    const next = await work.queue(job, '[write b.txt 1]', { checks: [`touch litter; ${child.command}`] });
    await child.pid();
    expect(await repo.json(['jobs', 'cancel', next.job_id])).toMatchObject({ state: 'cancelled' });
    expect((await work.send(job, 'hello')).worktree.changed_files).toEqual(['a.txt', 'b.txt']);
  });
});

test('a follow-up without checks does not make the work pass for checked', async ({ expect }) => {
  const repo = project(squad);
  const send = (message, more) => repo.call('send', { alias: 'fix', message, ...more }, { isPerson: true });
  const waiting = async () => (await repo.call('inbox')).worktrees[0].notices.join();
  const checks = ['test -e mended || { echo "Error: not mended"; seq 300; exit 1; }'];
  const { job_id } = await repo.work('[write first 1]', { alias: 'fix', checks, rounds: 0 });
  expect((await repo.run(['jobs', 'logs', job_id])).stdout).toContain('✗ Error: not mended');

  expect((await send('Look again')).notices.join()).toContain('This message has no checks');
  expect(await waiting()).toContain('Its checks failed, and have not run since');
  await send('[write mended 1]', { checks });
  await send('Explain it');
  expect(await waiting()).toBe('');
  await send('[write more 1]');
  expect((await repo.call('subagents.apply', { alias: 'fix' })).notices.join()).toContain(
    'changed since its checks ran',
  );
});

describe.for([
  ['is killed', 'kill -9 $$', 'it was ended by SIGKILL'],
  ['meets a full disk', 'echo "fatal: No space left on device" >&2; exit 128', 'No space left on device'],
])('a git that %s', ([, mishap, cause]) => {
  /** Gives an environment whose git has the mishap in the first such command after `check` has run, or in each. */
  function withMishap(repo, command, { always = false } = {}) {
    const [bin, met] = ['bin', 'met'].map((name) => join(repo.cwd, '.git', name));
    const once = `case "$*" in *${command}*) [ -e a.txt ] && mkdir ${always ? '-p' : ''} '${met}' 2>/dev/null && { ${mishap}; };; esac`;
    const script = `#!/bin/sh\n[ ! -e '${bin}/checked' ] || ${once}\nexec ${onPath('git')} "$@"\n`;
    chmodSync(squad.write(join(bin, 'git'), script), 0o755);
    return { env: { ...squad.env, PATH: `${bin}:${squad.env.PATH}` }, check: `touch '${bin}/checked'`, met };
  }

  test('once does not block a task', async ({ expect }) => {
    const repo = project(squad);
    const { env, check, met } = withMishap(repo, 'write-tree');
    const task = { id: 'a', objective: '[write a.txt 1]', acceptance: ['done'], checks: [check] };
    await repo.call('plans.add', { plan: 'p', defaults: { cli: 'mock', accept: 'checks' }, tasks: [task] }, { env });
    expect((await repo.call('plans.show', { plan: 'p', wait_ms: 120_000 })).tasks).toMatchObject([{ status: 'done' }]);
    expect([existsSync(met), repo.git('show', 'squad/p/result:a.txt')]).toEqual([true, '1']);
  });

  test('once in the checks of a turn neither fails it nor prompts the agent again', async ({ expect }) => {
    const repo = project(squad);
    const { env, check } = withMishap(repo, '');
    const request = { cli: 'mock', alias: 'fix', worktree: true, task: '[write a.txt 1] [say written]' };
    const job = await repo.call('run', { ...request, checks: [`${check} litter`] }, { env });
    expect(job).toMatchObject({ state: 'completed', reply: 'written', checks: [{ result: 'pass' }] });
    expect(job).toMatchObject({ attempts: 1, notices: [expect.stringContaining(cause)] });
    await repo.call('subagents.apply', { alias: 'fix' });
    expect(repo.git('status', '--short')).toBe('?? a.txt');
  });

  test('once while a turn is saved does not hide its work', async ({ expect }) => {
    const repo = project(squad);
    const { env, check } = withMishap(repo, 'write-tree');
    const job = await repo.call(
      'run',
      { cli: 'mock', worktree: true, task: `[write a.txt 1] [shell ${check}]` },
      { env },
    );
    expect(job).toMatchObject({ state: 'completed', attempts: 1, notices: [expect.stringContaining(cause)] });
    expect(repo.git('show', `${job.worktree.branch}:a.txt`)).toBe('1');
  });

  test('every time in the checks of a turn fails it with that cause, and its reply is kept', async ({ expect }) => {
    const repo = project(squad);
    const { env, check } = withMishap(repo, '', { always: true });
    const request = { cli: 'mock', worktree: true, task: '[write a.txt 1] [say written]', checks: [check] };
    const job = await repo.call('run', request, { env });
    expect(job).toMatchObject({ state: 'failed', attempts: 1, reply: 'written' });
    expect(job.error.message).toContain(cause);
  });
});
