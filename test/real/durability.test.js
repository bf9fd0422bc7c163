/** Squad's promises with the real CLIs. Only the model is scripted. */

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { listWorkers } from '../../engine/store/hosts.ts';
import { isAlive } from '../../workers/processes/tree.ts';
import { runningStack } from '../../workers/stack/stack.ts';
import { enableCli } from '../support/clis.js';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { gate, startModel, thenReport } from '../support/model/index.js';
import { workOf } from '../support/work.js';

const UNATTENDED = { codex: 'codex_full_auto', claude: 'claude_prompt' };

describe.for(['codex', 'claude'])('the real %s', (cli) => {
  const squad = sharedSquad();
  const work = workOf(squad);
  let model;
  beforeAll(async () => {
    model = await startModel();
    enableCli(squad.scratch, cli, model.url);
    squad.git('init');
  });
  afterAll(() => model.close());

  const worker = () => eventually(async () => (await listWorkers((await squad.engine()).store))[0].pid);
  const timesSent = (prompt) => model.requests.filter((request) => request.prompt.includes(prompt)).length;
  const pick = (job, selected) => squad.call('choices.resolve', { choice_id: job.choice.choice_id, selected });

  test('finishes a shell command through the death of the worker and then of Redis', async () => {
    const { file, open } = work.gate();
    const begun = join(squad.work, 'begun');
    model.script = thenReport({ shell: `echo once >> ${begun}; until [ -e ${file} ]; do sleep 0.1; done; echo done` });
    const job = await work.begin('run the long command', { cli, permission_profile: UNATTENDED[cli] });
    // Claude will not bypass its permissions as root, so there the test grants this one.
    if (cli === 'claude') await pick(await work.result(job), 'allow');
    await eventually(() => expect(existsSync(begun)).toBe(true));
    process.kill(await worker(), 'SIGKILL');
    process.kill((await runningStack(squad.home)).redis.pid, 'SIGKILL');
    open();
    expect(await work.result(job)).toMatchObject({
      state: 'completed',
      attempts: 1,
      reply: expect.stringContaining('tool said'),
    });
    expect([timesSent('run the long command'), readFileSync(begun, 'utf8')]).toEqual([1, 'once\n']);
  });

  test.for(['alone', 'with the worker'])('continues its conversation when the keeper is killed %s', async (how) => {
    const prompt = `the prompt, killed ${how}`;
    const held = gate();
    model.script = ({ prompt: fresh, toolResults }) => {
      if (fresh.includes('[squad]')) return 'continued';
      return toolResults.length > 0 ? { text: 'never seen', hold: held.opened } : { shell: 'pwd' };
    };
    const job = await work.begin(prompt, { cli, permission_profile: UNATTENDED[cli] });
    await model.waitFor(({ lastUserText, toolResults }) => lastUserText.includes(prompt) && toolResults.length > 0);
    const doomed = [(await work.keeper(job)).pid, ...(how === 'alone' ? [] : [await worker()])];
    for (const pid of doomed) process.kill(pid, 'SIGKILL');
    expect(await work.result(job)).toMatchObject({ state: 'completed', reply: 'continued' });
    expect(model.requests.at(-1).userTexts.filter((text) => text.includes(prompt))).toHaveLength(1);
    expect(doomed.filter(isAlive)).toEqual([]);
    held.release();
  });

  test('parks on a permission request, and on a question, and resumes', async () => {
    const path = join(squad.work, 'allowed.txt');
    model.script = thenReport({ shell: `touch ${path}`, escalate: true });
    const job = await work.run('write it', { cli, permission_profile: 'prompt' });
    expect(job).toMatchObject({
      state: 'parked',
      choice: { kind: 'permission', question: expect.stringContaining(path) },
    });
    expect(existsSync(path)).toBe(false);
    await pick(job, 'allow');
    expect([(await work.result(job)).state, existsSync(path)]).toEqual(['completed', true]);

    const asking = thenReport({ ask: { question: 'Which colour?', options: ['Red', 'Blue'] } });
    model.script = (request) => (request.prompt.includes('[squad]') ? request.prompt : asking(request));
    const question = await work.send(job, 'ask me');
    expect(question).toMatchObject({ state: 'parked', choice: { kind: 'question' } });
    await pick(question, 'Blue');
    expect(await work.result(question)).toMatchObject({ state: 'completed', reply: expect.stringContaining('Blue') });
  });

  test('fails on a 401 without retrying for minutes', async () => {
    model.script = () => ({ error: { status: 401 } });
    const job = await work.run('refused', { cli });
    expect(job).toMatchObject({
      state: 'failed',
      attempts: 1,
      error: { code: 'auth_required', hint: expect.stringContaining('login') },
    });
    expect(timesSent('refused')).toBeLessThanOrEqual(3);
  });

  test('pauses on a 429 and then continues', async () => {
    model.script = () => ({
      error: { status: 429, message: 'Rate limit reached. Try again in 2s.', headers: { 'retry-after': '2' } },
    });
    const job = await work.begin('limited', { cli });
    await work.until(job, ({ state }) => state === 'delayed');
    model.script = () => 'after the pause';
    expect(await work.result(job)).toMatchObject({ state: 'completed', attempts: 1, reply: 'after the pause' });
  });

  test('is taken, and named, when no CLI is given', async () => {
    model.script = () => 'by default';
    expect(await squad.run(['run', 'hi'])).toMatchObject({
      code: 0,
      stdout: 'by default\n',
      stderr: expect.stringContaining(`Using ${cli}`),
    });
  });
});
