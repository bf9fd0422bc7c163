import type { CliEvent } from '../../adapters/common/adapter.ts';
import { addUsage } from '../../engine/model/index.ts';

const MAX_EVENTS = 1000;

/** What a CLI says of itself between runs, or as a spare before the first, kept for the next run to record. */
export class LateReports {
  private readonly events: CliEvent[] = [];
  private generation?: number;

  add(event: CliEvent): void {
    if (['context', 'compaction', 'model', 'notice'].includes(event.type) && this.events.length < MAX_EVENTS)
      this.events.push(event);
    if (event.type !== 'usage') return;
    const earlier = this.events.find((other) => other.type === 'usage');
    if (earlier) earlier.usage = addUsage(earlier.usage, event.usage);
    else this.events.push({ ...event });
  }

  /** After a handover the spending still counts, but the sizes were another conversation's. */
  takeFor(generation: number): CliEvent[] {
    const events = this.events.splice(0).filter(({ type }) => type === 'usage' || generation === this.generation);
    this.generation = generation;
    return events;
  }
}
