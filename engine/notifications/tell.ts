/** Turns the happenings that are due into one notification for each receiver. */

import { newId, type Wording } from '../base/index.ts';
import { type Config, type Receiver, receiversOf } from '../config/index.ts';
import type { Engine, Transaction } from '../core/index.ts';
import type { NotedHappening, NotificationItem } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { asReminder, itemOf, linkBase, notificationOf, type Voice } from './compose.ts';
import { type Fact, factOf } from './facts.ts';
import { afterWatcher, awaitedUntil, mayGather, QUIET_MS, wasWatched } from './rules.ts';

/** The most that one notification holds. The rest follow in the next. */
const HAPPENINGS_AT_ONCE = 100;

/** Any worker may call this at any time. It is one read while nothing has happened. */
export async function tellUser(engine: Engine, config: Config, wording: Wording): Promise<void> {
  const { store, host, home } = engine;
  const index = keys.happenings(host);
  const first = await store.oldest(index);
  if (!first || first.score > engine.now() - QUIET_MS) return;
  const isStillComing = (await store.ids(index, engine.now() - QUIET_MS, engine.now())).length > 0;
  if (isStillComing && mayGather(first.score, engine.now())) return;

  const receivers = receiversOf(home, config);
  await engine.transact(async (tx) => {
    const { turn = 0, pauses = {} } = (await tx.read(keys.teller(host))) ?? {};
    const teller = {
      turn: turn + 1,
      pauses: Object.fromEntries(Object.entries(pauses).filter(([, until]) => until > tx.now)),
    };
    tx.write(keys.teller(host), teller);
    if (receivers.length === 0) return tx.unindexUpTo(index, tx.now - QUIET_MS);

    const round = new Round(tx, { home, config, wording }, teller.pauses);
    for (const member of await store.ids(index, 0, tx.now - QUIET_MS)) {
      if (round.isFull) break;
      tx.unindex(index, member);
      await round.take(JSON.parse(member), receivers);
    }
    const base = linkBase(home, config);
    for (const [receiver, items] of round.items)
      tx.deliver(host, { id: newId('ntf'), receiver, body: notificationOf(items, round.earliest, wording, base) });
  });
}

/** What one pass over the happenings has found for each receiver. */
class Round {
  readonly items = new Map<string, NotificationItem[]>();
  /** When the first of them happened. */
  earliest: number;
  private readonly told = new Set<string>();

  constructor(
    private readonly tx: Transaction,
    private readonly voice: Voice,
    /** Until when each pause counts as told. */
    private readonly pauses: Record<string, number>,
  ) {
    this.earliest = tx.now;
  }

  get isFull(): boolean {
    return [...this.items.values()].some(({ length }) => length >= HAPPENINGS_AT_ONCE);
  }

  async take(happening: NotedHappening, receivers: Receiver[]): Promise<void> {
    const { tx } = this;
    const { at, again } = happening;
    const fact = await factOf(tx.store, happening);
    if (!fact) return;
    const wanting = receivers.filter(({ id, on }) => on.includes(fact.type) && (!again || again.receiver === id));
    if (!again && wasWatched(happening, fact.attention)) {
      for (const receiver of wanting)
        this.putOff(happening, afterWatcher(fact.type, at, receiver), { receiver: receiver.id, is_reminder: false });
      return;
    }
    if (!again && awaitedUntil(fact.attention) > tx.now) return this.putOff(happening, awaitedUntil(fact.attention));
    if (wanting.length === 0 || this.wasTold(fact)) return;

    const item = itemOf(fact, this.voice);
    for (const receiver of wanting) {
      if (fact.type === 'question' && receiver.remind)
        this.putOff(happening, tx.now + receiver.remind, { receiver: receiver.id, is_reminder: true });
      if (!again?.is_reminder) this.add(receiver, item, at);
      // A receiver that is down has yet to get the first, and would get all the reminders at once.
      else if (!(await tx.store.read(keys.troubles(tx.engine.host)))?.[receiver.id])
        this.add(receiver, asReminder(item, tx.now - at), tx.now);
    }
  }

  private add({ id }: Receiver, item: NotificationItem, at: number): void {
    // A task that was blocked twice within a moment is blocked once.
    const mark = JSON.stringify([id, item]);
    if (this.told.has(mark)) return;
    this.told.add(mark);
    this.items.set(id, [...(this.items.get(id) ?? []), item]);
    this.earliest = Math.min(this.earliest, at);
  }

  private wasTold({ pause }: Fact): boolean {
    if (!pause) return false;
    const isKnown = pause.key in this.pauses;
    this.pauses[pause.key] = pause.until;
    return isKnown;
  }

  private putOff(happening: NotedHappening, until: number | undefined, again?: NotedHappening['again']): void {
    if (until !== undefined)
      this.tx.index(keys.happenings(this.tx.engine.host), JSON.stringify({ ...happening, again }), until);
  }
}
