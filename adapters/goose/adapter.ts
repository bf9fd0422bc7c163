import { classify } from '../common/classify.ts';
import { type Failure, ofProvider } from '../common/failure.ts';
import { presetAdapter } from '../presets/adapter.ts';
import { ErrorsInText } from '../presets/errors-in-text.ts';
import { goose } from './cli.ts';

/** The two wordings in which it passes a provider's error on. */
const ERRORS = [
  /^Ran into this error(?: trying to compact)?: (.*?)\.?\n\nPlease retry if you think/s,
  /^(.*)\n\nPlease resend your message to try again\.$/s,
];

export const gooseAdapter = presetAdapter(goose, {
  args: ['acp'],
  // Its usual mode never asks, and in `smart_approve` a model decides what needs asking.
  traits: {
    modes: { auto: 'auto', prompt: 'approve' },
    grantsTooMuch: true,
    losesEarlyCancel: true,
    alwaysAnswers: true,
  },
  sideChannel: () => new ErrorsInText(failureIn),
});

function failureIn(piece: string): Failure | undefined {
  const message = ERRORS.map((wording) => wording.exec(piece)?.[1]).find(Boolean);
  if (!message) return undefined;
  return message.startsWith('Network error') ? { kind: 'offline', message } : ofProvider(classify(message));
}
