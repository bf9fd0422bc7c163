/** Three jobs that did not finish: one failed, one waits out a usage limit, and one still runs. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { JobResult } from '../../../../client/engine.ts';
import { SHOP_API } from '../repositories/shop-api.ts';
import { reach, read, type Scene, type Setting, spend, WAIT_MS, wentWrong } from './scene.ts';

const LOG_TASK = "Find out from last week's access log why some checkouts time out.";
const TRANSLATION_TASK = 'List the terms that a German translation of the docs should keep in English.';
const FUZZ_TASK = 'Try random carts against the checkout until one gives a wrong total.';
const READ_ONLY = { permission_profile: 'readonly', background: true };
const POLL_MS = 200;

export const failed: Scene = {
  cues: () => ({
    [LOG_TASK]: [
      // A retry may open a new conversation, and this makes `x1` count across them.
      'takeover timeouts',
      'tool Read logs/access.log | 48,112 lines',
      'fail invalid x1 | 400 The request is too large: 231,480 tokens, and the model takes 200,000',
      'tool Grep POST /orders.* 504 | 37 matches',
      'say All 37 timeouts came while a long list of orders was being read. `GET /orders` needs paging.',
      ...spend(0.22, 26_000),
    ],
  }),
  async play(setting) {
    const request = { cli: 'mock-c', alias: 'timeouts', task: LOG_TASK };
    await reach(setting, await setting.shop.run({ ...request, ...READ_ONLY }), 'failed');
  },
};

export const limited: Scene = {
  cues: () => ({
    [TRANSLATION_TASK]: [
      'takeover glossary',
      "fail 429 x1 | You've hit your usage limit. Try again in 2 hours.",
      'say Keep **webhook**, **checkout** and every route, such as `/orders`, in English.',
      ...spend(0.11, 8800),
    ],
  }),
  async play(setting) {
    const request = { cli: 'mock-limited', alias: 'glossary', task: TRANSLATION_TASK };
    await passThrough(setting, await setting.docs.run({ ...request, ...READ_ONLY }), 'delayed');
  },
};

export const running: Scene = {
  cues: () => ({
    [FUZZ_TASK]: [read(SHOP_API, 'src/cart.js'), 'progress 5000 Batch #: 500 random carts, and every total is right.'],
  }),
  async play(setting) {
    const request = { cli: 'mock', alias: 'fuzz-checkout', task: FUZZ_TASK };
    await passThrough(setting, await setting.shop.run({ ...request, ...READ_ONLY }), 'running');
  },
};

/** Waits for a state at which `jobs.wait` does not return. */
async function passThrough({ shop, signal }: Setting, { job_id }: JobResult, state: JobResult['state']) {
  for (const deadline = Date.now() + WAIT_MS; ; await sleep(POLL_MS, undefined, { signal })) {
    const job = await shop.jobs.show({ job_id });
    if (job.state === state) return;
    if (job.state === 'failed' || Date.now() > deadline)
      throw wentWrong(`job is ${job.state}, not ${state}`, job.error?.message);
  }
}
