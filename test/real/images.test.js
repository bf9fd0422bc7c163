/** An image's way to the model, on the real CLIs. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makePng } from '../support/images.js';
import { gate } from '../support/model/index.js';
import { workOf } from '../support/work.js';
import { CLIS, squadWithFiveClis } from './five-clis.js';

const { squad, models } = squadWithFiveClis({ limits: { spares: 0 } });
const work = workOf(squad);

/** A new image, and a test of whether a request to the model holds its very bytes. */
function picture() {
  const png = makePng();
  const path = squad.write(`${crypto.randomUUID()}.png`, png);
  return { path, isIn: ({ body }) => JSON.stringify(body).includes(png.toString('base64')) };
}

test.for(CLIS)('%s hands its model the images of a task and a follow-up, also in a new conversation', async (cli) => {
  const pictures = [picture(), picture(), picture()];
  const [first, second, third] = pictures.map(({ path }) => path);
  models[cli].script = (request) => `sees ${pictures.map(({ isIn }) => Number(isIn(request))).join('')}`;
  const job = await squad.json(['run', '--cli', cli, '--image', first, '--image', second, 'Compare these.']);
  expect(job).toMatchObject({ state: 'completed', reply: 'sees 110' });
  expect((await squad.json(['send', job.alias, '--image', third, '/and this?'])).reply).toBe('sees 111');
  const anew = await work.send(job, 'Once more.', { fresh: true });
  expect(anew.reply).toBe('sees 111');
  expect(models[cli].requests.at(-1).assistantTexts).toEqual([]);
});

test.for(['claude', 'codex', 'pi'])('%s hands its model the image of a steer', async (cli) => {
  const { path, isIn } = picture();
  const model = models[cli];
  const held = gate();
  let isFirst = true;
  model.script = (request) => {
    const step = isFirst ? { shell: 'true', hold: held.opened } : isIn(request) ? 'sees it' : 'blind';
    isFirst = false;
    return step;
  };
  const job = await work.begin('Work on.', { cli });
  await model.waitFor(() => !isFirst);
  const steer = await work.queue(job, 'Like this.', { mode: 'steer', images: [path] });
  held.release();
  expect(await work.result(steer)).toMatchObject({ state: 'completed', reply: expect.stringContaining('sees it') });
});

async function expectRefusal(cli, options, cause) {
  const before = models[cli].requests.length;
  const { error } = await work.run('Look.', { cli, images: [picture().path], ...options });
  expect(error).toMatchObject({ code: 'images_unsupported', message: expect.stringContaining(cause) });
  expect(models[cli].requests).toHaveLength(before);
}

test.for([
  ['pi', 'm2'],
  ['opencode', 'scripted/m2'],
])('%s would drop an image for a model of text alone, so the job fails before any request', ([cli, model]) =>
  expectRefusal(cli, { model }, 'm2 is set up for text alone'),
);

/** Changes a file in the scratch home for the running test. */
function rewrite(path, change) {
  const file = join(squad.scratch.home, path);
  const before = readFileSync(file, 'utf8');
  squad.write(file, change(before));
  onTestFinished(() => squad.write(file, before));
}

test('so would pi when its settings block images', () => {
  rewrite('.pi/agent/settings.json', (text) => JSON.stringify({ ...JSON.parse(text), images: { blockImages: true } }));
  return expectRefusal('pi', {}, 'blockImages');
});

test('so would Codex when its catalog says that the model takes text alone', () => {
  const listed = execFileSync(join(squad.scratch.bin, 'codex'), ['debug', 'models'], {
    env: squad.env,
    maxBuffer: 1e8,
  });
  const model = { ...JSON.parse(listed).models[0], slug: 'wordy', input_modalities: ['text'] };
  const catalog = squad.write('catalog.json', JSON.stringify({ models: [model] }));
  rewrite('.codex/config.toml', (text) => `model_catalog_json = "${catalog}"\n${text}`);
  return expectRefusal('codex', { model: 'wordy' }, 'wordy takes text alone');
});
