import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { WireRecord } from './wire.ts';

/**
 * What Kimi's main agent does after it has answered a prompt. Its background tasks go on, and it starts a turn by itself
 * when one of them ends or a goal is still open. ACP tells of none of this, so it is read from the session's record.
 */
export class Background {
  /** The prompt started a task or a goal, so a turn may follow even when nothing runs. */
  wasUsed = false;
  /** The turn that Kimi started by itself, while it runs. */
  turnId?: number;
  /** When a task or a turn last began or ended, by `performance.now()`. */
  changedAt = 0;
  private readonly tasks = new Set<string>();

  get isBusy(): boolean {
    return this.tasks.size > 0 || this.turnId !== undefined;
  }

  take(record: WireRecord): void {
    if (record.type === 'task.started' && record.info.detached) this.tasks.add(record.info.taskId);
    else if (record.type === 'task.terminated') this.tasks.delete(record.info.taskId);
    else if (record.type === 'turn.prompt' && record.origin?.kind !== 'user') this.turnId = record.turnId;
    else if (record.type === 'turn.ended' && record.turnId === this.turnId) this.turnId = undefined;
    else if (record.type !== 'turn.ended' && !record.type.startsWith('goal.')) return;
    this.wasUsed ||= this.isBusy || record.type.startsWith('goal.');
    this.changedAt = performance.now();
  }

  /** The update that Kimi would have sent for this record, had a prompt started the turn. */
  updateFor(record: WireRecord): SessionUpdate | undefined {
    if (this.turnId === undefined || record.type !== 'context.append_loop_event') return undefined;
    const { event } = record;
    if (event.type === 'content.part' && event.part.type === 'text') {
      return { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: event.part.text ?? '' } };
    }
    if (event.type !== 'tool.call' && event.type !== 'tool.result') return undefined;
    const toolCallId = `${this.turnId}:${event.toolCallId}`;
    if (event.type === 'tool.call') {
      return { sessionUpdate: 'tool_call', toolCallId, name: event.name, title: event.name, rawInput: event.args };
    }
    const { isError, output } = event.result;
    return {
      sessionUpdate: 'tool_call_update',
      toolCallId,
      status: isError ? 'failed' : 'completed',
      rawOutput: output,
    };
  }
}
