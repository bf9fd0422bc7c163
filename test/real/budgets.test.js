/** A budget stops a turn that would otherwise go on calling tools for ever. */

import { describe, expect, test } from 'vitest';
import { workOf } from '../support/work.js';
import { CLIS, squadWithFiveClis } from './five-clis.js';

const { squad, models } = squadWithFiveClis();
const work = workOf(squad);

async function runEndlessly(cli, limits) {
  squad.configure({ limits: { spares: 0, ...limits } });
  let calls = 0;
  // Each command differs, as some CLIs stop a model that repeats itself.
  models[cli].script = () => ({ shell: `echo ${++calls}`, usage: { input: 20_000 } });
  const { session_id } = await squad.call('sessions.start', { task: 'endless' });
  return work.run('Go on for ever.', { cli, session_id });
}

describe('a running turn is stopped', () => {
  test.for(CLIS)('by limits.tokens on %s', async (cli) => {
    expect(await runEndlessly(cli, { tokens: 50_000 })).toMatchObject({
      state: 'failed',
      error: { code: 'budget_exceeded', message: expect.stringContaining('of its 50000 tokens') },
    });
  });

  test.for(['claude', 'opencode', 'pi'])('by limits.cost_usd on %s', async (cli) => {
    expect(await runEndlessly(cli, { cost_usd: 0.1 })).toMatchObject({
      state: 'failed',
      error: { code: 'budget_exceeded', message: expect.stringContaining('of its $0.1') },
    });
  });
});
