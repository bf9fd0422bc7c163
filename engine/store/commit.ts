/** The one script through which every transaction reaches Redis. */

import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import { FORMAT_VERSION, otherFormat } from './format.ts';
import { keys } from './keys.ts';
import type { StoreTransaction } from './transaction.ts';

export const KEPT_EVENTS = 20_000;
/** How long a commit is remembered. It is longer than a client keeps trying through an ordinary restart of Redis. */
const APPLIED_MARK_MS = 600_000;
/** The name of the entries that Squad adds to its stream, as BullMQ's `QueueEvents` emits them. */
export const COMMIT_EVENT = 'commit';

// The arguments come flat, each list after its length, so that no text passes through Lua's JSON.
const COMMIT = `
local at = 0
local function take() at = at + 1; return ARGV[at] end
if redis.call('EXISTS', take()) == 1 then return 'applied' end
local format = redis.call('GET', '${keys.format}')
if format and format ~= '${FORMAT_VERSION}' then return 'format' end
for _ = 1, tonumber(take()) do
  local key = take()
  if (redis.call('GET', key) or '') ~= take() then return 'conflict' end
end
for _ = 1, tonumber(take()) do
  local key = take(); local member = take(); local limit = tonumber(take())
  if redis.call('SISMEMBER', key, member) == 0 and redis.call('SCARD', key) >= limit then return 'conflict' end
end
if not format then redis.call('SET', '${keys.format}', ${FORMAT_VERSION}) end
while at < #ARGV do
  local length = tonumber(take())
  if ARGV[at + 1] ~= 'UNLESS' then redis.call(unpack(ARGV, at + 1, at + length))
  elseif redis.call('EXISTS', ARGV[at + 2]) == 0 then redis.call(unpack(ARGV, at + 3, at + length)) end
  at = at + length
end
return 'applied'`;

type WithCommit = Redis & {
  squadCommit?(args: (string | number)[]): Promise<'applied' | 'conflict' | 'format'>;
};

/** Writes a transaction with its events, all or nothing. Gives false if a record that it read has changed, or a set is full. */
export async function commit(redis: WithCommit, tx: StoreTransaction): Promise<boolean> {
  const guards = tx.guards();
  const writes = tx.writes();
  if (tx.events.length > 0) {
    const fields = ['event', COMMIT_EVENT, 'events', JSON.stringify(tx.events)];
    writes.push(['XADD', keys.events, 'MAXLEN', '~', KEPT_EVENTS, '*', ...fields]);
  }
  if (writes.length === 0 && guards.length < 2) return true;
  const mark = keys.applied(randomUUID());
  if (writes.length > 0) writes.push(['SET', mark, 1, 'PX', APPLIED_MARK_MS]);

  if (!redis.squadCommit) redis.defineCommand('squadCommit', { numberOfKeys: 0, lua: COMMIT });
  const result = await redis.squadCommit?.([
    mark,
    guards.length,
    ...guards.flat(),
    tx.rooms.length,
    ...tx.rooms.flatMap(({ key, member, limit }) => [key, member, limit]),
    ...writes.flatMap((command) => [command.length, ...command]),
  ]);
  // A later Squad has upgraded the store since this process opened it.
  if (result === 'format') throw otherFormat(await redis.get(keys.format));
  return result === 'applied';
}
