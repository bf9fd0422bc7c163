import type { Moment } from '../base/clock.ts';
import type { SquadEvent } from '../model/events.ts';
import type { RecordKey } from './keys.ts';
import type { Store } from './store.ts';

export type RedisCommand = (string | number)[];

/** A record as the caller last read or wrote it. That saves reading it, and is checked like any read. */
export type Known = [key: string, record: object];

/** A set that must have room for a member, or hold it already. */
export interface Room {
  key: string;
  member: string;
  limit: number;
}

interface Tracked {
  /** As read, with '' for none. Undefined for a record written without a look. */
  stored?: string;
  value: unknown;
}

/**
 * One atomic step. Records read here may be changed in place; the step applies only if none of them changed in Redis
 * meanwhile, and otherwise runs again. So the rules stay in TypeScript, and one small script serves them all.
 */
export class Transaction implements Moment {
  readonly now: number;
  readonly events: SquadEvent[] = [];
  readonly rooms: Room[] = [];
  /** Jobs whose place in BullMQ must follow this step. */
  readonly rescheduled = new Set<string>();
  private readonly records = new Map<string, Tracked>();
  private readonly commands: RedisCommand[] = [];

  constructor(
    readonly store: Store,
    known: Known[] = [],
  ) {
    this.now = store.clock.now();
    for (const [key, record] of known) {
      const stored = JSON.stringify(record);
      this.records.set(key, { stored, value: JSON.parse(stored) });
    }
  }

  random(): number {
    return this.store.clock.random();
  }

  async read<T>(key: RecordKey<T>): Promise<T | undefined> {
    if (!this.records.has(key)) {
      const stored = (await this.store.redis.get(key)) ?? '';
      if (!this.records.has(key)) this.records.set(key, { stored, value: stored ? JSON.parse(stored) : undefined });
    }
    return this.records.get(key)?.value as T | undefined;
  }

  /** For a record that another one points to. */
  async require<T>(key: RecordKey<T>): Promise<T> {
    return present(key, await this.read(key));
  }

  /** Undefined removes the record. */
  write<T>(key: RecordKey<T>, value: T | undefined): void {
    this.records.set(key, { stored: this.records.get(key)?.stored, value });
  }

  command(...command: RedisCommand): void {
    this.commands.push(command);
  }

  emit(event: SquadEvent): void {
    this.events.push(event);
  }

  /** Keys with what they must still hold. */
  guards(): [string, string][] {
    return [...this.records].flatMap(([key, { stored }]) => (stored === undefined ? [] : [[key, stored]]));
  }

  writes(): RedisCommand[] {
    const changed = [...this.records].flatMap(([key, { stored, value }]): RedisCommand[] => {
      const json = value === undefined ? '' : JSON.stringify(value);
      if (json === stored) return [];
      return [json ? ['SET', key, json] : ['DEL', key]];
    });
    return [...changed, ...this.commands];
  }
}

export function present<T>(key: string, value: T | undefined): T {
  if (value === undefined) throw new Error(`the store has lost ${key}`);
  return value;
}
