import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import type { Clock } from '../base/clock.ts';
import { FORMAT_VERSION, otherFormat } from './format.ts';
import { keys, type RecordKey } from './keys.ts';
import { type Known, present, type RedisCommand, Transaction } from './transaction.ts';

export const KEPT_EVENTS = 20_000;
/** Longer than a client keeps trying through an ordinary restart of Redis. */
const APPLIED_MARK_MS = 600_000;
const SCAN_PAGE = 100;

// Arguments come flat, each list after its length, so that no text passes through Lua's JSON.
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
  if redis.call('SISMEMBER', key, member) == 0 and redis.call('SCARD', key) >= limit then return 'full' end
end
if not format then redis.call('SET', '${keys.format}', ${FORMAT_VERSION}) end
while at < #ARGV do
  local length = tonumber(take())
  redis.call(unpack(ARGV, at + 1, at + length))
  at = at + length
end
return 'applied'`;

const FOLLOW = `
local value = redis.call('GET', ARGV[1])
for at = 2, #ARGV, 2 do
  if not value then return nil end
  value = redis.call('GET', ARGV[at] .. cjson.decode(value) .. ARGV[at + 1])
end
return value`;
const ID_PLACE = '\0';

type CommitResult = 'applied' | 'conflict' | 'full' | 'format';
type WithScripts = Redis & {
  squadCommit(args: (string | number)[]): Promise<CommitResult>;
  squadFollow(args: string[]): Promise<string | null>;
};

/** Thrown when a transaction asked for room in a set that is full. Nothing was written. */
export class NoRoom extends Error {}

export class Store {
  constructor(
    readonly redis: Redis,
    readonly clock: Clock,
  ) {
    redis.defineCommand('squadCommit', { numberOfKeys: 0, lua: COMMIT });
    redis.defineCommand('squadFollow', { numberOfKeys: 0, lua: FOLLOW });
  }

  async read<T>(key: RecordKey<T>): Promise<T | undefined> {
    const stored = await this.redis.get(key);
    return stored === null ? undefined : (JSON.parse(stored) as T);
  }

  /** For a record that another one points to. */
  async require<T>(key: RecordKey<T>): Promise<T> {
    return present(key, await this.read(key));
  }

  /** The record that two ids lead to, each stored under the key before it, in one round trip. */
  async follow<T>(
    first: RecordKey<string>,
    second: (id: string) => RecordKey<string>,
    last: (id: string) => RecordKey<T>,
  ): Promise<T | undefined> {
    const around = [second, last].flatMap((keyOf) => {
      const key = keyOf(ID_PLACE);
      const place = key.indexOf(ID_PLACE);
      return [key.slice(0, place), key.slice(place + 1)];
    });
    const stored = await (this.redis as WithScripts).squadFollow([first, ...around]);
    return stored === null ? undefined : (JSON.parse(stored) as T);
  }

  /** Leaves out the ones that do not exist. */
  async readAll<T>(recordKeys: RecordKey<T>[]): Promise<T[]> {
    const stored = recordKeys.length > 0 ? await this.redis.mget(recordKeys) : [];
    return stored.flatMap((json) => (json === null ? [] : [JSON.parse(json) as T]));
  }

  async text(id: string): Promise<string> {
    return (await this.redis.get(keys.text(id))) ?? '';
  }

  /** No more of a text than a screen has use for. An ellipsis marks the cut. */
  async textStart(id: string, bytes: number): Promise<string> {
    const start = await this.redis.getrangeBuffer(keys.text(id), 0, bytes);
    return start.length > bytes ? `${start.toString('utf8', 0, bytes).replace(/\ufffd$/, '')}…` : start.toString();
  }

  /** The newest records of an index that pass the filter, newest first. */
  async newest<T>(
    index: string,
    keyOf: (id: string) => RecordKey<T>,
    { limit, since = 0, where }: Selection<T>,
  ): Promise<T[]> {
    const found: T[] = [];
    const page = Math.min(SCAN_PAGE, where ? SCAN_PAGE : limit);
    for (let offset = 0; found.length < limit; offset += page) {
      const ids = await this.redis.zrevrangebyscore(index, '+inf', since, 'LIMIT', offset, page);
      const records = await this.readAll(ids.map(keyOf));
      found.push(...(where ? records.filter(where) : records));
      if (ids.length < page) break;
    }
    return found.slice(0, limit);
  }

  /** Runs `step` until it applies. It may run several times, so it must change nothing but through the transaction. */
  async transact<T>(step: (tx: Transaction) => Promise<T>, known?: Known[]): Promise<{ value: T; tx: Transaction }> {
    for (let conflicts = 0; ; conflicts++) {
      const assumed = conflicts === 0 ? known : undefined;
      const tx = new Transaction(this, assumed);
      let value: T;
      try {
        value = await step(tx);
      } catch (error) {
        // A refusal must rest on what is stored now.
        if (assumed) continue;
        throw error;
      }
      const verdict = await this.commit(tx, assumed !== undefined);
      if (verdict === 'applied') return { value, tx };
      // A later Squad has upgraded the store since this process opened it.
      if (verdict === 'format') throw otherFormat(await this.redis.get(keys.format));
      if (verdict === 'full') throw new NoRoom();
      if (conflicts > 1) await sleep(Math.random() * Math.min(conflicts * 2, 100));
    }
  }

  private async commit(tx: Transaction, hasAssumed: boolean): Promise<CommitResult> {
    const guards = tx.guards();
    const writes: RedisCommand[] = tx.writes();
    if (tx.events.length > 0)
      writes.push(['XADD', keys.events, 'MAXLEN', '~', KEPT_EVENTS, '*', 'events', JSON.stringify(tx.events)]);
    if (writes.length === 0 && guards.length < 2 && !hasAssumed) return 'applied';
    const mark = keys.applied(randomUUID());
    if (writes.length > 0) writes.push(['SET', mark, 1, 'PX', APPLIED_MARK_MS]);
    return (this.redis as WithScripts).squadCommit([
      mark,
      guards.length,
      ...guards.flat(),
      tx.rooms.length,
      ...tx.rooms.flatMap(({ key, member, limit }) => [key, member, limit]),
      ...writes.flatMap((command) => [command.length, ...command]),
    ]);
  }
}

export interface Selection<T> {
  limit: number;
  since?: number;
  where?: (record: T) => boolean;
}

let lastScore = 0;

/** The time as a sorted set's score, rising within one millisecond so that listings keep the order of events. */
export function timeScore(now: number): number {
  lastScore = now > lastScore || now < lastScore - 1000 ? now : lastScore + 0.002;
  return lastScore;
}
