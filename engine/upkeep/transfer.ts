/** A store as JSON lines: a header, one line for each key, and a count that shows that none is missing. */
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { parseJsonLine } from '../../adapters/process/lines.ts';
import { SquadError } from '../base/errors.ts';
import type { Engine } from '../core/engine.ts';
import { holdJob, holdPlan } from '../core/restored.ts';
import { isFinal, type Job, OPEN_STATES, waitsForRetry } from '../model/job.ts';
import type { Plan } from '../model/plan.ts';
import type { Subagent } from '../model/subagent.ts';
import { advancePlan } from '../plans/advance.ts';
import { isLive } from '../plans/schedule.ts';
import { FORMAT_VERSION } from '../store/format.ts';
import { keys, scopes } from '../store/keys.ts';
import { reschedule } from '../store/schedule.ts';
import { type RedisCommand, Transaction } from '../store/transaction.ts';

const PAGE = 100;
/** Events, caches and marks. BullMQ's keys are left behind too, since the records rebuild them. */
const PASSING = ['squad:events', 'squad:format', 'squad:applied:', 'squad:models:', keys.choiceReaders('')];
const IMAGES = 'squad:image:';
/** Most of a store's bytes. They are never rewritten, so they need not be read in the same instant as the rest. */
const BULK = ['squad:text:msg_', 'squad:text:art_', 'squad:log:', IMAGES];
/** Both stores having one of these means that the file was imported before, or clashes. */
const UNIQUE = /^squad:(session|plan):/;

const READ = `
local readers = { string = {'GET'}, list = {'LRANGE', 0, -1}, set = {'SMEMBERS'}, hash = {'HGETALL'}, zset = {'ZRANGE', 0, -1, 'WITHSCORES'} }
local function read(key)
  local kind = redis.call('TYPE', key).ok
  local reader = readers[kind]
  return { key, kind, reader and redis.call(reader[1], key, unpack(reader, 2)) }
end
local function startsWithAny(key, first, last)
  for at = first, last do if key:sub(1, #ARGV[at]) == ARGV[at] then return true end end
end
local entries, later = {}, {}
if ARGV[1] == 'these' then
  for at = 2, #ARGV do entries[#entries + 1] = read(ARGV[at]) end
else
  local passing = 1 + tonumber(ARGV[1])
  for _, key in ipairs(redis.call('KEYS', 'squad:*')) do
    if startsWithAny(key, passing + 1, #ARGV) then later[#later + 1] = key
    elseif not startsWithAny(key, 2, passing) then entries[#entries + 1] = read(key) end
  end
end
return { entries, later }`;

const key = z.string().startsWith('squad:');
const items = z.array(z.string()).min(1);
const pairs = items.refine((values) => values.length % 2 === 0);
const entry = z.union([
  z.tuple([key, z.literal('string'), z.string()]),
  z.tuple([key, z.enum(['list', 'set']), items]),
  z.tuple([key, z.literal('hash'), pairs]),
  z.tuple([
    key,
    z.literal('zset'),
    pairs.refine((values) => values.every((value, at) => at % 2 === 0 || Number.isFinite(Number.parseFloat(value)))),
  ]),
]);
type Entry = z.output<typeof entry>;

/** `stopped` says that no job moves on in this store, so that an import may let the unfinished ones go on. */
export async function* exportLines({ store: { redis } }: Engine, stopped = false): AsyncGenerator<string> {
  const read = (...args: (string | number)[]) =>
    redis.eval(READ, 0, ...args) as Promise<[[string, string, unknown][], string[]]>;
  yield JSON.stringify({ squad_export: 1, format: FORMAT_VERSION, exported_at: new Date().toISOString(), stopped });
  // One script, so that the records and their indexes are those of one instant.
  let [entries, later] = await read(PASSING.length, ...PASSING, ...BULK);
  let count = 0;
  const pages = pagesOf(later);
  for (;;) {
    // Pruning may have removed a key since it was listed.
    for (const found of entries.filter(([, kind]) => kind !== 'none')) {
      count++;
      yield JSON.stringify(found);
    }
    const page = pages.pop();
    if (!page) break;
    [entries] = await read('these', ...page);
  }
  yield JSON.stringify({ entries: count });
}

/** An image may be megabytes long, so each is a page of its own. */
function pagesOf(names: string[]): string[][] {
  const pages = names.filter((name) => name.startsWith(IMAGES)).map((name) => [name]);
  const texts = names.filter((name) => !name.startsWith(IMAGES));
  for (let from = 0; from < texts.length; from += PAGE) pages.push(texts.slice(from, from + PAGE));
  return pages;
}

/** Adds an export to this store, all of it or none. What the store has stays. */
export async function importLines(engine: Engine, lines: AsyncIterable<string>, source: string) {
  const { redis } = engine.store;
  const { entries, stopped } = await readEntries(lines, source);
  await checkNoneIsHere(redis, entries, source);
  await checkHostNames(engine, entries, source);
  const writes = redis.multi();
  for (const found of entries) addEntry(writes, withUnusedRuns(found));
  if (!stopped) for (const [name, ...args] of await holdingWrites(engine, entries)) writes.call(String(name), args);
  const failure = (await writes.exec())?.find(([error]) => error)?.[0];
  if (failure) throw failure;
  // A plan that was between two steps gets its next job now, so that the job can be named.
  for (const [, plan] of stopped ? [] : recordsOf<Plan>(entries, keys.plan('')))
    if (isLive(plan)) await advancePlan(engine, plan.id);
  const open = await openJobIds(engine);
  for (const id of open) await reschedule(engine, id);
  const waiting = (await engine.store.readAll(open.map(keys.job))).filter(waitsForRetry);
  const counted = (kind: string) => entries.filter(([name]) => name.startsWith(`squad:${kind}:`)).length;
  return {
    sessions: counted('session'),
    jobs: counted('job'),
    plans: counted('plan'),
    unfinished_jobs: open.length,
    waiting_for_retry: waiting.sort((a, b) => a.created_at - b.created_at).map(({ id }) => id),
  };
}

/** What makes a backup's unfinished work wait. It is written with the records, so no worker sees them without it. */
async function holdingWrites({ store }: Engine, entries: Entry[]): Promise<RedisCommand[]> {
  const jobs = recordsOf<Job>(entries, keys.job('')).filter(([, { state }]) => !isFinal(state));
  const plans = recordsOf<Plan>(entries, keys.plan(''));
  const tx = new Transaction(store, [...jobs, ...plans]);
  for (const [, { id }] of jobs) await holdJob(tx, await tx.require(keys.job(id)));
  for (const [, { id }] of plans) holdPlan(await tx.require(keys.plan(id)));
  return tx.writes();
}

function recordsOf<T>(entries: Entry[], prefix: string): [key: string, record: T][] {
  return entries.flatMap(([name, kind, value]) =>
    kind === 'string' && name.startsWith(prefix) ? [[name, JSON.parse(value) as T]] : [],
  );
}

export async function openJobIds({ store }: Engine): Promise<string[]> {
  return (
    await Promise.all(OPEN_STATES.map((state) => store.redis.zrange(keys.jobs(scopes.all, state), '0', '-1')))
  ).flat();
}

async function checkNoneIsHere(redis: Redis, entries: Entry[], source: string): Promise<void> {
  const unique = entries.map(([name]) => name).filter((name) => UNIQUE.test(name));
  for (let from = 0; from < unique.length; from += PAGE) {
    if ((await redis.exists(unique.slice(from, from + PAGE))) === 0) continue;
    throw new SquadError(
      'validation_error',
      `This store already has sessions or plans that ${source} has.`,
      'It may have been imported before. Import into a store without them; nothing was changed.',
    );
  }
}

/**
 * Records know their host only by name, so a name that means another home here would hand that home their work.
 * The importing home may stand in for its namesake, which is how a backup is restored on a new installation.
 */
async function checkHostNames({ store, host }: Engine, entries: Entry[], source: string): Promise<void> {
  const here = new Map(Object.entries(await store.redis.hgetall(keys.hosts)));
  const [, , listed] = entries.find(([name]) => name === keys.hosts) ?? [];
  for (const [name, home] of Array.isArray(listed) ? inPairs(listed) : []) {
    if (here.get(name) === home || !entries.some(([key]) => key === keys.queues(name))) continue;
    const [ownName] = [...here].find(([, other]) => other === home) ?? [];
    if (!ownName && (name === host || !here.has(name))) continue;
    const clash = ownName ? `that home is called ${ownName}` : 'that is the name of another home';
    throw new SquadError(
      'validation_error',
      `${source} has the work of a host called ${name}, but in this store ${clash}.`,
      'Import into an empty store; nothing was changed.',
    );
  }
}

/**
 * A subagent may have run on since the export. Were its next run given a number that its home has a journal of, the
 * old reply would pass for the new one. No count of runs catches up with the clock.
 */
function withUnusedRuns(found: Entry): Entry {
  const [name, kind, value] = found;
  const subagent = kind === 'string' && name.startsWith(keys.subagent('')) && parseJsonLine<Subagent>(value);
  return subagent
    ? [name, 'string', JSON.stringify({ ...subagent, runs: Math.max(subagent.runs, Date.now()) })]
    : found;
}

async function readEntries(lines: AsyncIterable<string>, source: string) {
  const refusal = (cause: string, hint = 'Make it again with `squad export`.') =>
    new SquadError('validation_error', `${source} ${cause}.`, `${hint} Nothing was imported.`);
  const entries: Entry[] = [];
  let [number, begun, promised, stopped] = [0, false, -1, false];
  for await (const line of lines) {
    number++;
    if (!line.trim()) continue;
    const value = parseJsonLine<{ squad_export?: number; format?: number; entries?: unknown; stopped?: unknown }>(
      line.trim(),
    );
    if (!begun) {
      if (!value?.squad_export) throw refusal('is not an export of Squad');
      if (value.squad_export !== 1 || value.format !== FORMAT_VERSION)
        throw refusal(`has format ${value.format}, and this Squad reads format ${FORMAT_VERSION}`, 'Upgrade Squad.');
      begun = true;
      // An export that does not say may be a backup.
      stopped = value.stopped === true;
    } else if (typeof value?.entries === 'number') promised = value.entries;
    else {
      const { data } = entry.safeParse(value);
      if (!data) throw refusal(`is damaged at line ${number}`);
      entries.push(data);
    }
  }
  if (promised !== entries.length) throw refusal(begun ? 'is not complete' : 'is empty');
  return { entries, stopped };
}

function addEntry(writes: ReturnType<Redis['pipeline']>, [name, kind, value]: Entry): void {
  if (kind === 'string') return void writes.set(name, value, 'NX');
  for (let from = 0; from < value.length; from += 2 * PAGE) {
    const part = value.slice(from, from + 2 * PAGE);
    if (kind === 'list') writes.rpush(name, ...part);
    else if (kind === 'set') writes.sadd(name, part);
    else if (kind === 'zset') writes.zadd(name, 'NX', ...inPairs(part).flatMap(([member, score]) => [score, member]));
    else for (const [field, content] of inPairs(part)) writes.hsetnx(name, field, content);
  }
}

function inPairs(flat: string[]): [string, string][] {
  return flat.flatMap((first, at) => (at % 2 === 0 ? [[first, flat[at + 1] ?? '']] : []));
}
