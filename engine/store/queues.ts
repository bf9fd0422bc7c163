import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { keys } from './keys.ts';

/** BullMQ's queues, on the engine's connection. */
export class Queues {
  private readonly opened = new Map<string, Queue>();

  constructor(private readonly redis: Redis) {}

  get(name: string): Queue {
    let queue = this.opened.get(name);
    if (!queue) {
      queue = new Queue(name, { connection: this.redis, skipVersionCheck: true, skipWaitingForReady: true });
      queue.on('error', () => {});
      this.opened.set(name, queue);
    }
    return queue;
  }

  /** The queues of every host that have had a job. */
  async all(): Promise<Queue[]> {
    const hosts = await this.redis.hkeys(keys.hosts);
    const names = hosts.length > 0 ? await this.redis.sunion(hosts.map(keys.queues)) : [];
    return names.sort().map((name) => this.get(name));
  }
}
