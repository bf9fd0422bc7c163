/** Ways for a turn to end that every real CLI must report truly, whatever its protocol. */
import { expect } from 'vitest';
import { promptOf } from './bench.js';

const SERVE_SEVERAL_PROVIDERS = ['opencode', 'pi', 'kimi'];

export function endingCases(test) {
  test('a reply that is cut off, an overload and a usage limit are told apart', async ({ bench }) => {
    const conversation = await bench.open();
    function meet(step) {
      bench.agent.model.script = () => step;
      return conversation.turn(promptOf('Go on.'));
    }
    expect(await meet({ text: 'Half of it', isCutOff: true })).toMatchObject({ failure: { kind: 'cut_off' } });
    expect(bench.streamedText).toContain('Half of it');

    const overload = { status: 503, type: 'server_is_overloaded', message: 'Our servers are currently overloaded.' };
    expect(await meet({ error: overload })).toMatchObject({ failure: { kind: 'overloaded' } });

    const { failure } = await meet({ error: { status: 429, message: 'Rate limit reached' } });
    const scope = SERVE_SEVERAL_PROVIDERS.includes(bench.cli.name) ? 'provider' : undefined;
    expect([failure.kind, failure.scope]).toEqual(['rate_limit', scope]);
    expect(await meet('whole')).toEqual({ end: 'completed', reply: 'whole' });
  });
}
