import { FLAG_OF_ARGUMENT } from '../../client/wording.ts';
import { ArgumentError, listFaults, matchKey, messageOf, parseDuration, SquadError } from '../../engine/base/index.ts';
import { SEE_HELP } from './command.ts';

export function durationFlag(name: string, text: string | undefined): number | undefined {
  try {
    return text === undefined ? undefined : parseDuration(text);
  } catch (error) {
    throw new SquadError('validation_error', `${name}: ${messageOf(error)}`, 'Write it like 30s, 10m or 2h.');
  }
}

export function listFlag(text: string | undefined): string[] | undefined {
  return text?.split(/[\s,]+/).filter(Boolean);
}

export function wholeFlag(name: string, text: string | undefined, most: number, least = 0): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new SquadError(
    'validation_error',
    `${name} cannot be "${text}".`,
    `Give a whole number from ${least} to ${most}.`,
  );
}

/** Rewords a refusal of an operation's arguments for the person who typed a command with these flags. */
export function inTermsOfFlags(error: unknown, flags: string[]): unknown {
  if (!(error instanceof ArgumentError)) return error;
  const faults = error.faults.map(({ path, message }) => {
    const name = String(path.findLast((step) => typeof step === 'string') ?? '');
    return { path: [matchKey(FLAG_OF_ARGUMENT[name] ?? name, flags) ?? name], message };
  });
  return new SquadError(
    error.code,
    listFaults(faults, () => ''),
    SEE_HELP,
  );
}
