import type { Channel } from './channel.ts';

/** Claude rounds the total that it shows, so a reading is lowered by this much. The turn's result settles the rest. */
const ROUNDING_USD = 0.01;

/**
 * What a turn has cost so far. Claude gives the cost only with a turn's result, which is too late for a budget, so its
 * running total is read after each call of the model.
 */
export class CostMeter {
  private settled = 0;
  private reported = 0;

  constructor(private readonly channel: Channel) {}

  /** A resumed conversation may start with what it cost before. */
  async start(): Promise<void> {
    this.settled = await this.total();
  }

  /** The cost that no reading or result has reported yet. */
  async read(): Promise<number> {
    const total = await this.total();
    const cost = Math.max(0, total - this.settled - this.reported - ROUNDING_USD);
    this.reported += cost;
    return cost;
  }

  /** Takes the exact cost that a result gives, and returns the part of it that is news. */
  settle(cost: number): number {
    const rest = Math.max(0, cost - this.reported);
    this.settled += cost;
    this.reported = 0;
    return rest;
  }

  /** `get_usage` has the exact number, but on a subscription it also asks the service for the plan's limits. */
  private async total(): Promise<number> {
    const reply = await this.channel.control<{ text?: string }>({ subtype: 'get_session_cost' }).catch(() => undefined);
    return Number(reply?.text?.match(/\$([\d.]+)/)?.[1] ?? 0);
  }
}
