/** One reader's way through the stored events. It pulls them a page at a time, so nothing piles up for it. */

import { SquadError } from '../../../engine/base/errors.ts';
import { shown } from '../../../engine/base/input/lenient.ts';
import type { Engine } from '../../../engine/core/engine.ts';
import { latestEntryId, readEntries } from '../../../engine/store/event-history.ts';
import { type Frame, frameOf } from './frames.ts';

const PAGE_ENTRIES = 100;
const ALL = Number.POSITIVE_INFINITY;

const GAP: Frame = {
  type: 'gap',
  payload: {
    message: 'Events after your last one are no longer kept.',
    hint: 'Read the present state from the other routes. The stream goes on with what is still kept.',
  },
};

/** After the first `seen` events of one entry. */
interface Position {
  entry: string;
  seen: number;
}

export type Numbered = Frame & { id: string };

export class Reader {
  private constructor(
    private readonly engine: Engine,
    private position: Position,
    private readonly sessionId?: string,
  ) {}

  /** With no id, it begins at the present. */
  static async open(engine: Engine, lastId: string | undefined, sessionId?: string): Promise<Reader> {
    const position = lastId ? positionOf(lastId) : { entry: await latestEntryId(engine.store), seen: ALL };
    return new Reader(engine, position, sessionId);
  }

  get id(): string {
    return idOf(this.position);
  }

  /** Moves on only if it succeeds. `more`: there is another page already. */
  async next(): Promise<{ frames: Numbered[]; more: boolean }> {
    const { engine, position } = this;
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
        if (this.sessionId && !('session_id' in event && event.session_id === this.sessionId)) return [];
        const frame = await frameOf(engine, event);
        return frame ? [{ ...frame, id: idOf({ entry, seen: index + 1 }) }] : [];
      }),
    );
    const frames = (await Promise.all(translated)).flat();
    this.position = { entry: entries.at(-1)?.id ?? position.entry, seen: ALL };
    return { frames, more: entries.length === PAGE_ENTRIES };
  }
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
