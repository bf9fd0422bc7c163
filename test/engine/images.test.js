/** Images on the mock CLI, which turns each into a line with its type and size. */

import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pickImages } from '../../engine/turns/content/earlier-images.ts';
import { serve } from '../http/fixture.js';
import { ownSquad, sharedSquad } from '../support/fixtures.js';
import { imageOfSize } from '../support/images.js';
import { connectMcp } from '../support/mcp.js';
import { programFile } from '../support/squad.js';
import { terminalProgram } from '../support/terminal-program.js';
import { refusal, workOf } from '../support/work.js';

const mock = { protocol: 'acp', command: [process.execPath, programFile('mock')] };
const answers = {
  'session/prompt': [
    { update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'read' } } },
    { result: { stopReason: 'end_turn' } },
  ],
};
const wordy = {
  protocol: 'acp',
  command: [process.execPath, join(import.meta.dirname, '../adapters/acp-stand-in.js'), JSON.stringify(answers)],
};
const squad = sharedSquad({
  config: {
    limits: { spares: 0 },
    subagents: { limited: mock, relief: mock, wordy, terminal: terminalProgram() },
  },
});
const work = workOf(squad);

const image = (bytes, kind, on = squad) => on.write(`${bytes}.image`, imageOfSize(bytes, kind));
/** Of the lines that end a prompt. Those before them are quoted from earlier replies. */
const sizesIn = (text) => (/(\n\(image\/\w+, \d+ bytes\))*$/.exec(text)[0].match(/\d+/g) ?? []).map(Number);
const heard = async (job) => (await work.prompts(job)).map(sizesIn);

describe('accepting', () => {
  test("each front takes paths from its caller's directory, and knows a kind by its first bytes", async () => {
    const cwd = join(squad.work, 'below');
    for (const kind of ['png', 'jpeg', 'gif', 'webp']) squad.write(`below/${kind}, odd.txt`, imageOfSize(40, kind));
    const flags = ['--image', 'png, odd.txt', '--image', 'jpeg, odd.txt', '--cwd', squad.work];
    const job = await squad.json(['run', '--cli', 'mock', ...flags, 'Look'], { cwd });
    expect(job.reply).toBe('mock: Look\n(image/png, 40 bytes)\n(image/jpeg, 40 bytes)');
    expect((await squad.run(['jobs', 'show', job.job_id])).stdout).toContain('jpeg, odd.txt (image/jpeg)');

    const { call } = await connectMcp(squad, { cwd });
    const { alias, reply } = await call('subagent', { cli: 'mock', task: 'Look', images: ['gif, odd.txt'] });
    expect(reply).toContain('image/gif');
    const sent = await call('send_to_subagent', { alias, message: 'And', images: ['webp, odd.txt'] });
    expect(sent.reply).toBe('mock: And\n(image/webp, 40 bytes)');

    const { post } = await serve(squad);
    const posted = await post('/v1/jobs', { cli: 'mock', cwd, task: 'Look', images: ['gif, odd.txt'] });
    expect(posted.reply).toContain('image/gif');
    const refused = await post('/v1/jobs', { cli: 'terminal', cwd, task: 'Look', images: ['gif, odd.txt'] });
    expect(refused).toMatchObject({ refused: 400, code: 'images_unsupported' });
  });

  test('what is no image, or past a limit, is refused and stores nothing', async () => {
    execFileSync('mkfifo', [join(squad.work, 'pipe')]);
    const before = await squad.list('jobs.list');
    const largest = image(5_000_000);
    for (const [images, code, cause] of [
      [[squad.write('drawing.png', '<svg/>')], 'validation_error', 'not a PNG, JPEG, GIF or WebP'],
      [[squad.write('empty.png')], 'validation_error', 'not a PNG'],
      [['absent.png'], 'validation_error', 'does not exist'],
      [['.'], 'validation_error', 'is a directory'],
      [['pipe'], 'validation_error', 'not an ordinary file'],
      [[image(5_000_001)], 'input_too_large', '5 MB'],
      [[largest, largest, largest, image(20)], 'input_too_large', '15 MB'],
      [Array(21).fill(image(20)), 'input_too_large', 'the limit is 20'],
    ])
      await expect(work.run('Look', { images })).rejects.toMatchObject(refusal(code, cause));
    expect(await squad.list('jobs.list')).toEqual(before);
    const { reply } = await work.run('Look', { images: [largest, largest, largest] });
    expect(sizesIn(reply)).toEqual([5e6, 5e6, 5e6]);
  });

  test('a key compares the bytes, and not the path', async () => {
    const bytes = imageOfSize(50);
    const run = (images) => work.run('Look', { images, idempotency_key: 'run' });
    const job = await run([squad.write('one.png', bytes)]);
    const send = (images) => work.send(job, 'Again', { images, idempotency_key: 'send' });
    const sent = await send(['one.png']);
    expect((await run([squad.write('copy.png', bytes)])).job_id).toBe(job.job_id);
    expect((await send(['copy.png'])).job_id).toBe(sent.job_id);
    squad.write('one.png', imageOfSize(50));
    for (const ask of [run, send])
      for (const images of [['one.png'], undefined])
        await expect(ask(images)).rejects.toMatchObject(refusal('idempotency_conflict'));
  });

  test('an agent that announces no images is sent none, and can go on with text', async () => {
    const job = await work.run('Look', { cli: 'wordy', images: [image(60)] });
    expect(job.error).toMatchObject(refusal('images_unsupported', 'does not announce'));
    expect(readFileSync(join(squad.work, 'received'), 'utf8')).not.toContain('session/prompt');
    expect(await work.send(job, 'Read this instead')).toMatchObject({ state: 'completed', reply: 'read' });
  });

  test('a subagent attaches only what it could read without asking', async () => {
    squad.write(squad.home.path('agents/lead.md'), '---\ncli: mock\nmaxDepth: 1\n---\nDelegate.');
    const outside = squad.write(join(squad.scratch.root, 'outside.png'), imageOfSize(70));
    symlinkSync(outside, join(squad.work, 'link.png'));
    const gate = work.gate();
    const childOf = async (permission_profile) => {
      const parent = await work.begin(`[say begun] ${gate.wait}`, { agent: 'lead', permission_profile });
      await work.said(parent, 'begun');
      return (path) =>
        squad.call('run', { cli: 'mock', task: 'Look', images: [path] }, { subagentId: parent.subagent_id });
    };
    const [ofReader, ofWorker] = [await childOf('readonly'), await childOf('workspace')];
    for (const path of [outside, 'link.png', '../absent.png'])
      await expect(ofReader(path)).rejects.toMatchObject(refusal('validation_error', 'leads out of it'));
    expect(sizesIn((await ofReader(image(71))).reply)).toEqual([71]);
    expect(sizesIn((await ofWorker(outside)).reply)).toEqual([70]);
    gate.open();
  });
});

describe('going along', () => {
  test("a retry has the job's images and those of its steers, although the files are gone", async () => {
    const gate = work.gate();
    const job = await work.begin(`[say begun] ${gate.wait} [fail 401 x1]`, { images: [image(101)] });
    await work.said(job, 'begun');
    const tooMany = Array(20).fill(image(102));
    await expect(work.queue(job, 'More', { mode: 'steer', images: tooMany })).rejects.toMatchObject(
      refusal('input_too_large', 'With this steer'),
    );
    await work.queue(job, 'Like this', { mode: 'steer', images: [image(102)] });
    await work.until(job, ({ steered }) => steered);
    expect((await work.log(job, 'steer')).map(({ text }) => sizesIn(text))).toEqual([[102]]);
    for (const name of ['101.image', '102.image']) rmSync(join(squad.work, name));
    gate.open();
    expect((await work.result(job)).state).toBe('failed');
    await work.result(await squad.call('jobs.retry', { job_id: job.job_id }));
    expect(await heard(job)).toEqual([[101], [101, 102]]);
  });

  test("after a crash, only a steer's image is sent again, since the CLI may not have saved it", async () => {
    const gate = work.gate();
    const job = await work.begin(`[say begun] ${gate.wait} [crash x1]`, { images: [image(111)] });
    await work.said(job, 'begun');
    await work.queue(job, 'Like this', { mode: 'steer', images: [image(112)] });
    await work.until(job, ({ steered }) => steered);
    gate.open();
    expect((await work.result(job)).state).toBe('completed');
    expect(await heard(job)).toEqual([[111], [112]]);
  });

  test('a message with an image is never taken for an answer, and an answer repeats no image', async () => {
    const job = await work.run('[choice Which? | a | b]', { images: [image(121)] });
    const next = await work.queue(job, 'a', { images: [image(122)] });
    expect(next.job_id).not.toBe(job.job_id);
    await squad.call('choices.resolve', { choice_id: job.choice.choice_id, selected: 'b' });
    await work.result(next);
    expect(await heard(job)).toEqual([[121], [], [122]]);
  });

  test('a fallback gets the earlier images too, and one that takes none is passed over', async () => {
    const fallback = ['terminal', 'wordy', 'relief'];
    const first = await work.run('Look', { cli: 'limited', fallback, images: [image(131)] });
    const job = await work.send(first, '[limit 600000]', { images: [image(132)] });
    expect(job).toMatchObject({ state: 'completed', cli: 'relief' });
    expect(await heard(job)).toEqual([[131, 132]]);
    expect(job.reply).toContain('begin with those of earlier requests: 131.image.');
    expect(job.notices.join('\n')).toMatch(/terminal is passed over.*no images[\s\S]*wordy is passed over/);
  });

  test('a new conversation is told which earlier images did not fit, and so is the caller', async () => {
    const job = await work.run('Look', { images: [image(141)] });
    await work.send(job, 'And', { images: [image(142)] });
    const images = Array(19).fill(image(143));
    const { reply, notices } = await work.send(job, 'Anew', { fresh: true, images });
    expect(sizesIn(reply)).toEqual([141, ...Array(19).fill(143)]);
    expect(reply).toContain('are not attached: 142.image');
    expect(notices).toContainEqual(expect.stringContaining('142.image'));
  });

  test('the newest are preferred, and those that may have broken a turn stay behind', () => {
    const job = (digest, code) => ({ images: [{ digest, bytes: 5e6 }], error: code && { code } });
    const kept = (...jobs) =>
      pickImages(jobs, [])
        .kept.map(({ digest }) => digest)
        .join('');
    expect(kept(job('a'), job('b'), job('c'), job('d'))).toBe('acd');
    expect(kept(job('a', 'auth_required'), job('b', 'cli_failed'), job('a'))).toBe('a');
    expect(kept(job('a', 'auth_required'), job('b', 'images_unsupported'), job('c'))).toBe('c');
  });
});

test('images travel in an export, and go when the last subagent that has them is pruned', async () => {
  const [old, next] = [ownSquad(), ownSquad()];
  const images = [image(201, 'png', old)];
  const kept = await workOf(old).run('[choice Which? | a | b]', { images });
  await workOf(old).run('Look', { images: [...images, image(202, 'png', old)] });
  const file = join(old.scratch.root, 'export.jsonl');
  expect((await old.run(['export', file])).code).toBe(0);
  expect((await next.run(['import', file])).code).toBe(0);

  const stored = async () => (await next.engine()).store.redis.keys('squad:image*');
  expect(await stored()).toHaveLength(4);
  await next.run(['prune', '--older-than', '0']);
  expect(await stored()).toHaveLength(2);
  await next.run(['jobs', 'cancel', kept.job_id]);
  expect(sizesIn((await workOf(next).send(kept, 'Anew', { fresh: true })).reply)).toEqual([201]);
  await next.run(['prune', '--older-than', '0']);
  expect(await stored()).toEqual([]);
});
