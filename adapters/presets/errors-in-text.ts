import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { SideChannel } from '../acp/side-channel.ts';
import type { Failure } from '../common/failure.ts';

/**
 * For an agent that reports a failure as one piece of its reply, and then ends the turn as if it had finished. Only the
 * turn's last piece is judged, since an agent that goes on after such words has recovered, or was quoting them.
 */
export class ErrorsInText implements SideChannel {
  readonly leavesUsage = true;
  private last = '';

  constructor(private readonly failureIn: (piece: string) => Failure | undefined) {}

  begin(): void {
    this.last = '';
  }

  correct(update: SessionUpdate): SessionUpdate {
    if (update.sessionUpdate === 'tool_call') this.last = '';
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text')
      this.last = update.content.text || this.last;
    return update;
  }

  async end(): Promise<Failure | undefined> {
    return this.failureIn(this.last);
  }
}
