import { SquadError } from '../base/index.ts';

/** The number of the stored format. Raise it, and add a migration, whenever an older record would be misread. */
export const FORMAT_VERSION = 2;

export function otherFormat(stored: string | null): SquadError {
  return new SquadError(
    'store_unavailable',
    `This store has format ${stored}, and this Squad reads format ${FORMAT_VERSION}.`,
    'Upgrade Squad, and restart the agents that use its tools. The store was left as it is.',
  );
}
