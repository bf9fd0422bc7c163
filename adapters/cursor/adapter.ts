import { classify } from '../common/classify.ts';
import type { Failure, FailureKind } from '../common/failure.ts';
import { presetAdapter } from '../presets/adapter.ts';
import { ErrorsInText } from '../presets/errors-in-text.ts';
import { cursor } from './cli.ts';

/** What it says, in place of an error, where the user has to act. */
const DEMANDS = new Map<string, FailureKind>([
  ['Please sign in to continue', 'auth'],
  ['Upgrade your plan to continue', 'billing'],
  ['Add a payment method to continue', 'billing'],
  ['Check your settings to continue', 'invalid'],
]);

export const cursorAdapter = presetAdapter(cursor, {
  args: ['acp'],
  traits: {
    modes: { auto: 'agent', readonly: 'ask' },
    grantsTooMuch: true,
    losesEarlyCancel: true,
    stopsAtDenial: true,
  },
  sideChannel: () => new ErrorsInText(failureIn),
});

/** Its own words come as one piece, set off from the model's by an empty line. */
function failureIn(piece: string): Failure | undefined {
  if (!piece.startsWith('\n\n')) return undefined;
  const message = piece.trim();
  const kind = DEMANDS.get(message);
  if (kind) return { kind, message };
  return message.startsWith('Error: ') ? classify(message) : undefined;
}
