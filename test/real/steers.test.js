/** A steer's way to the model, on the real Claude Code and Codex. */
import { describe, expect, test } from 'vitest';
import { gate } from '../support/model/index.js';
import { workOf } from '../support/work.js';
import { squadWithFiveClis } from './five-clis.js';

const { squad, models } = squadWithFiveClis({ limits: { spares: 0 } });
const work = workOf(squad);
const hasHeard = ({ userTexts }, text) => userTexts.some((said) => said.includes(text));

describe.for(['claude', 'codex'])('promise 6: a steer of %s', (cli) => {
  /** Starts a turn whose first request to the model is held, and steers it. Later requests say what they heard. */
  async function steerHeldTurn(word, first) {
    const model = models[cli];
    const held = gate();
    let isFirst = true;
    model.script = (request) => {
      const step = isFirst ? { ...first, hold: held.opened } : hasHeard(request, word) ? `heard ${word}` : 'deaf';
      isFirst = false;
      return step;
    };
    const job = await work.begin(`Work towards the ${word.length} things.`, { cli });
    await model.waitFor(() => !isFirst);
    const steer = await work.queue(job, `Mind the ${word}.`, { mode: 'steer' });
    return { job, steer, release: held.release };
  }

  test('reaches the model although the call under way fails', async () => {
    const error = { status: 429, type: 'rate_limit_error', headers: { 'retry-after': '2' } };
    const { steer, release } = await steerHeldTurn('quince', { error });
    release();
    expect(await work.result(steer)).toMatchObject({ state: 'completed', reply: expect.stringContaining('quince') });
  });

  test('reaches the model although its keeper dies', async () => {
    const { job, steer } = await steerHeldTurn('medlar', { text: 'too late' });
    process.kill((await work.keeper(job)).pid, 'SIGKILL');
    expect(await work.result(steer)).toMatchObject({ state: 'completed', reply: expect.stringContaining('medlar') });
  });
});
