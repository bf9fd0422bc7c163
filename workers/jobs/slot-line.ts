import type { Wakeup } from '../../engine/base/wakeup.ts';

/**
 * This worker's jobs that wait for a slot, in order of arrival, with a lane for each kind of slot. Only the first of
 * a lane tries again when one comes free. Redis enforces the limits; this keeps the waiting fair and cheap.
 */
export class SlotLine {
  private readonly lanes = new Map<string, Set<Wakeup>>();

  isAhead(lane: string, of: Wakeup): boolean {
    const [first = of] = this.lanes.get(lane) ?? [];
    return first !== of;
  }

  join(lane: string, waiter: Wakeup): void {
    this.lanes.set(lane, (this.lanes.get(lane) ?? new Set()).add(waiter));
  }

  leave(waiter: Wakeup): void {
    for (const lane of this.lanes.values()) {
      const [first, next] = lane;
      if (lane.delete(waiter) && first === waiter) next?.ring();
    }
  }

  callFirsts(): void {
    for (const [first] of this.lanes.values()) first?.ring();
  }
}
