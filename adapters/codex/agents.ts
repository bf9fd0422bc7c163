import type { Notification } from './protocol.ts';

/** The agents that Codex starts itself. Each has a thread of its own, which works on when its parent's turn has ended. */
export class Agents {
  /** By thread, the turn that it runs. That is undefined for one that was only just started. */
  readonly working = new Map<string, string | undefined>();
  private readonly known = new Set<string>();

  /** Takes every notification, with the id of the conversation's own thread. */
  follow({ method, params }: Notification, ownThread: string): void {
    if (method === 'item/completed' && params.item.kind === 'started') {
      const { agentThreadId: started } = params.item;
      if (started && !this.known.has(started)) this.working.set(started, undefined);
    }
    const { threadId } = params;
    if (!threadId || threadId === ownThread) return;
    if (method === 'turn/started') {
      this.known.add(threadId);
      this.working.set(threadId, params.turn.id);
    } else if (method === 'turn/completed' || method === 'thread/closed') this.working.delete(threadId);
  }
}
