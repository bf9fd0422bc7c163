/** One reader's way through the stored events. It pulls them a page at a time, so nothing piles up for it. */

import { SquadError, shown, Wakeup } from '../../base/index.ts';
import { type Engine, findSession } from '../../core/index.ts';
import { latestEntryId, readEntries } from '../../store/index.ts';
import { briefFrameOf, frameOf } from './frames.ts';
import type { PublicEvent } from './shapes.ts';

const PAGE_ENTRIES = 100;
const ALL = Number.POSITIVE_INFINITY;

const GAP = {
  type: 'gap',
  payload: {
    message: 'Events after your last one are no longer kept.',
    hint: 'Read the present state with the other operations. The stream goes on with what is still kept.',
  },
} as const;

/** A place in the stream, which is after the first `seen` events of one entry. */
interface Position {
  entry: string;
  seen: number;
}

class EventReader {
  private constructor(
    private readonly engine: Engine,
    private position: Position,
    private readonly options: EventOptions,
  ) {}

  static async open(engine: Engine, options: EventOptions): Promise<EventReader> {
    const { after } = options;
    const position = after ? positionOf(after) : { entry: await latestEntryId(engine.store), seen: ALL };
    return new EventReader(engine, position, options);
  }

  get id(): string {
    return idOf(this.position);
  }

  /** Reads the next page, and moves on only if that succeeds. `more` means that another page is ready. */
  async next(): Promise<{ frames: PublicEvent[]; more: boolean }> {
    const { engine, position } = this;
    const { session_id, brief } = this.options;
    const { entries, lost } = await readEntries(engine.store, position.entry, PAGE_ENTRIES);
    if (lost) {
      // Nothing follows an id from another store, if that store's clock was ahead.
      this.position = entries[0]
        ? { entry: entries[0].id, seen: 0 }
        : { entry: await latestEntryId(engine.store), seen: ALL };
      return { frames: [{ ...GAP, id: this.id }], more: true };
    }
    const translated = entries.flatMap(({ id: entry, events }) =>
      events.map(async (event, index) => {
        if (entry === position.entry && index < position.seen) return [];
        if (session_id && !('session_id' in event && event.session_id === session_id)) return [];
        const frame = brief ? briefFrameOf(event) : await frameOf(engine, event);
        return frame ? [{ ...frame, id: idOf({ entry, seen: index + 1 }) } as PublicEvent] : [];
      }),
    );
    const frames = (await Promise.all(translated)).flat();
    this.position = { entry: entries.at(-1)?.id ?? position.entry, seen: ALL };
    return { frames: brief ? withoutRepeats(frames) : frames, more: entries.length === PAGE_ENTRIES };
  }
}

/** Keeps the last of equal frames, so that the ids still rise. */
function withoutRepeats(frames: PublicEvent[]): PublicEvent[] {
  const last = new Set(new Map(frames.map((frame) => [JSON.stringify(frame.payload), frame])).values());
  return frames.filter((frame) => last.has(frame));
}

function idOf({ entry, seen }: Position): string {
  return seen === ALL ? entry : `${entry}.${seen}`;
}

function positionOf(id: string): Position {
  const [, entry, seen] = /^((?:0|[1-9]\d{0,17})-(?:0|[1-9]\d{0,17}))(?:\.(\d{1,9}))?$/.exec(id) ?? [];
  if (entry) return { entry, seen: seen ? Number(seen) : ALL };
  const hint = 'Send the last id that the stream gave you, or none to begin at the present.';
  throw new SquadError('validation_error', `${shown(id)} is not the id of an event.`, hint);
}

const RETRY_MS = 1000;

export interface EventOptions {
  session_id?: string;
  /** The id of the last event that the caller had. Without it, the events begin at the present. */
  after?: string;
  /** Gives `ChangedEvent`s, for a server that passes them on to a screen. */
  brief?: boolean;
  /** Ends the events. */
  signal?: AbortSignal;
  /** After this long without events an empty page is given, so that a server can show that it is alive. */
  heartbeatMs?: number;
}

/** Streams the events in pages until the engine is closed. Each `id` is the place to go on from. */
export async function openEvents(engine: Engine, options: EventOptions) {
  const { session_id, signal, heartbeatMs } = options;
  if (session_id) await findSession(engine, { cwd: engine.home.root, env: {} }, session_id);
  const reader = await EventReader.open(engine, options);

  async function* pages(): AsyncGenerator<{ events: PublicEvent[]; id: string }> {
    const wakeup = new Wakeup();
    const unsubscribe = await engine.feed.subscribe(wakeup.ring);
    signal?.addEventListener('abort', wakeup.ring);
    try {
      while (!signal?.aborted && !engine.feed.isClosed) {
        // While Redis is away, the reader keeps its place.
        const page = await reader.next().catch(() => undefined);
        yield { events: page?.frames ?? [], id: reader.id };
        if (!page?.more) await wakeup.next(page ? heartbeatMs : RETRY_MS);
      }
    } finally {
      unsubscribe();
      signal?.removeEventListener('abort', wakeup.ring);
    }
  }
  return { id: reader.id, pages: pages() };
}
