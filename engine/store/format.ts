import type { Redis } from 'ioredis';
import { SquadError } from '../base/errors.ts';
import { keys } from './keys.ts';

/** Raise this, and migrate in `checkFormat`, whenever an older record would be misread. */
export const FORMAT_VERSION = 1;

/** Stamps an empty store, and refuses one that a later Squad wrote before anything touches it. */
export async function checkFormat(redis: Redis): Promise<void> {
  let stored = await redis.get(keys.format);
  if (stored === null) {
    await redis.set(keys.format, FORMAT_VERSION, 'NX');
    stored = await redis.get(keys.format);
  }
  if (Number(stored) !== FORMAT_VERSION) throw otherFormat(stored);
}

export function otherFormat(stored: string | null): SquadError {
  return new SquadError(
    'store_unavailable',
    `This store has format ${stored}, and this Squad reads format ${FORMAT_VERSION}.`,
    'Upgrade Squad, and restart the agents that use its tools. The store was left as it is.',
  );
}
