/** The context guard on the real CLIs' own events, with the sizes that the scripted model reports. */
import { expect, test } from 'vitest';
import { stopKeepers } from '../../workers/keeper/keepers.ts';
import { CLIS, squadWithFiveClis } from './five-clis.js';

const { squad, models, connect } = squadWithFiveClis({
  limits: { warm: 1 },
  context: { warn_tokens: 50_000, block_tokens: 80_000 },
});

/** Turns with one subagent, in each of which the model reports `input` tokens in and 500 out. */
async function conversationWith(cli, alias) {
  const { call, fail } = await connect();
  const next = (input) => {
    models[cli].script = () => ({ text: `Took ${input}.`, usage: { input, cached: input / 2, output: 500 } });
  };
  return {
    begin(input) {
      next(input);
      return call('subagent', { cli, alias, task: 'Remember the quince.' });
    },
    send(input, options) {
      next(input);
      return call('send_to_subagent', { alias, message: 'Go on.', soft_timeout_ms: 150_000, ...options });
    },
    refused: () => fail('send_to_subagent', { alias, message: 'One more.' }),
  };
}

test.for(CLIS)(
  '%s: the size is right in each turn and after a resume; the guard warns, blocks, hands over',
  async (cli) => {
    const { begin, send, refused } = await conversationWith(cli, `sized-${cli}`);
    const expectSize = async ({ job_id, context }, input, level) => {
      // A tool's result has the size only once that needs attention.
      expect(context?.level).toBe(level === 'ok' ? undefined : level);
      expect(await squad.call('jobs.show', { job_id })).toMatchObject({
        reply: `Took ${input}.`,
        usage: { input_tokens: input, cached_input_tokens: input / 2, output_tokens: 500 },
        context: {
          tokens: input + 500,
          peak: input + 500,
          window: expect.toSatisfy((size) => size > 200_000),
          compactions: 0,
          level,
        },
      });
    };

    const first = await begin(20_000);
    expect(Buffer.byteLength(JSON.stringify({ ...first, reply: 'ok' }))).toBeLessThanOrEqual(400);
    await expectSize(first, 20_000, 'ok');
    await expectSize(await send(60_000), 60_000, 'warn');
    await stopKeepers(squad.home);
    const resumed = await send(90_000);
    await expectSize(resumed, 90_000, 'block');
    expect(resumed.notices.join('\n')).toContain('OVER THRESHOLD');
    expect(models[cli].requests.at(-1).assistantTexts).toEqual(['Took 20000.', 'Took 60000.']);

    expect(await refused()).toMatchObject({ error: { code: 'context_guard' } });
    await expectSize(await send(92_000, { confirm: true }), 92_000, 'block');

    await expectSize(await send(4000, { fresh: true }), 4000, 'ok');
    expect(models[cli].requests.at(-1)).toMatchObject({
      assistantTexts: [],
      prompt: expect.stringMatching(/Remember the quince.*Took 92000.*Go on/s),
    });
  },
);

test.for([
  ['claude', 394_000],
  ['codex', 254_000],
])('a compaction in %s counts once, also after a resume', async ([cli, nearlyFull]) => {
  const { begin, send } = await conversationWith(cli, `compacted-${cli}`);
  await begin(20_000);
  await send(nearlyFull);
  const after = { peak: nearlyFull + 500, compactions: 1, level: 'warn' };

  const compacted = await send(6000, { confirm: true });
  expect(compacted).toMatchObject({ reply: 'Took 6000.', context: { ...after, tokens: 6500 } });
  expect(compacted.notices.join('\n')).toContain('COMPACTED x1');

  await stopKeepers(squad.home);
  expect((await send(8000)).context).toMatchObject({ ...after, tokens: 8500 });
});
