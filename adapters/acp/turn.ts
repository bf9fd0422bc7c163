import type { SessionUpdate, StopReason, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Listener, TurnResult } from '../common/adapter.ts';
import { cutOff, type Failure, stopped } from '../common/failure.ts';
import { actionOf, contentOf, hasArguments, merged, rawText } from './tool-calls.ts';
import type { Traits } from './traits.ts';
import { TurnText } from './turn-text.ts';

/** Turns the updates of one prompt into events and a reply. */
export class Turn {
  readonly openCalls = new Map<string, ToolCallUpdate>();
  isInterrupted = false;
  /** A request was denied, and the agent has not been told to go on since. */
  hasDenial = false;
  /** Why Squad itself interrupted the turn. */
  abandonedFor?: Failure;
  private readonly startedCalls = new Set<string>();
  private readonly endedCalls = new Set<string>();
  private readonly waiting = new Set<() => void>();
  readonly text = new TurnText();

  constructor(
    private readonly listener: Listener,
    private readonly traits: Traits,
    private readonly onCall?: (name: string, summary: string) => void,
  ) {}

  take(update: SessionUpdate): void {
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      this.listener.event({ type: 'text', text: this.text.add(update.content.text, update.messageId) });
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.takeToolCall(update);
    } else if (update.sessionUpdate === 'compaction_update' && update.status === 'completed') {
      this.listener.event({ type: 'compaction', trigger: 'unknown' });
    } else if (update.sessionUpdate === 'notice' && update.severity !== 'info') {
      const text = [update.title, update.description].filter(Boolean).join(': ');
      this.listener.event({ type: 'notice', text });
    } else {
      this.listener.event({ type: 'activity' });
    }
  }

  /** The answer to a request of the agent's, or `cancelled` if the turn is interrupted first. */
  answer<T>(ask: () => Promise<T>, cancelled: T): Promise<T> {
    if (this.isInterrupted) return Promise.resolve(cancelled);
    return new Promise((resolve, reject) => {
      const cancel = () => resolve(cancelled);
      this.waiting.add(cancel);
      ask()
        .then(resolve, reject)
        .finally(() => this.waiting.delete(cancel));
    });
  }

  interrupt(): void {
    this.isInterrupted = true;
    for (const cancel of this.waiting) cancel();
  }

  result(stopReason: StopReason, isAside?: (messageId: string) => boolean): TurnResult {
    const reply = this.text.reply(isAside);
    if (stopReason === 'end_turn' && this.traits.alwaysAnswers && !this.text.hasAnswer) {
      const message = `${this.traits.label} ended the turn with no answer from the model`;
      return { end: 'failed', failure: { kind: 'transient', message } };
    }
    if (stopReason === 'end_turn') return { end: 'completed', reply };
    return { end: 'failed', failure: failureFor(stopReason, this.traits, reply) };
  }

  private takeToolCall(update: ToolCallUpdate & { sessionUpdate: string }): void {
    const id = update.toolCallId;
    if (update.sessionUpdate === 'tool_call') this.endedCalls.delete(id);
    if (this.endedCalls.has(id)) return;
    const earlier = this.openCalls.get(id);
    const call = merged(earlier, update);
    this.openCalls.set(id, call);
    if (!earlier) this.text.endPassage();
    const hasEnded = call.status === 'completed' || call.status === 'failed';
    const isKnown = !this.traits.announcesEarly || hasArguments(call) || hasEnded;
    if (isKnown && !this.startedCalls.has(id)) {
      this.startedCalls.add(id);
      const name = call.name ?? call.kind ?? 'tool';
      this.onCall?.(name, actionOf(call));
      this.listener.event({ type: 'tool_start', id, name, summary: actionOf(call) });
    } else {
      this.listener.event({ type: 'activity' });
    }
    if (!hasEnded) return;
    this.startedCalls.delete(id);
    this.openCalls.delete(id);
    this.endedCalls.add(id);
    const output = contentOf(call) || rawText(call.rawOutput);
    this.listener.event({ type: 'tool_end', id, ok: call.status === 'completed', output });
  }
}

function failureFor(stopReason: StopReason, { label, turnLimit }: Traits, reply: string): Failure {
  switch (stopReason) {
    case 'max_tokens':
      return cutOff();
    case 'max_turn_requests':
      return stopped(`${label} ${turnLimit ?? 'reached its limit of model requests in one turn'}`);
    case 'refusal':
      return { kind: 'invalid', message: `${label} refused the request${reply ? `: ${reply}` : ''}` };
    case 'cancelled':
      return { kind: 'transient', message: `${label} cancelled the turn by itself` };
    default:
      return stopped(`${label} ended the turn early, with the reason ${stopReason}`);
  }
}
