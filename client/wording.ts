/** How the next step is said as a call of the library. A front with no way of its own falls back on the command. */
import type { Wording } from '../engine/base/index.ts';
import { COMMAND_WORDING } from '../workers/notifications/command-wording.ts';

export {
  COMMAND_OF_STEP,
  COMMAND_WORDING,
  FLAG_OF_ARGUMENT,
  shellWord,
} from '../workers/notifications/command-wording.ts';

/** Whether a step is something that only a person at a terminal can do. */
const isTerminalStep = (name: string) => ['up', 'trust', 'attach'].includes(name);

export const LIBRARY_WORDING: Wording = {
  step: (name, args) => (isTerminalStep(name) ? COMMAND_WORDING.step(name, args) : `\`${name}(${objectText(args)})\``),
  argument: (name) => name,
};

/** Arguments as a model or a programmer would write them. With none, it is empty. */
export function objectText(args: Record<string, unknown>): string {
  const fields = Object.entries(args).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}: ${JSON.stringify(value)}`,
  );
  return fields.length > 0 ? `{${fields.join(', ')}}` : '';
}
