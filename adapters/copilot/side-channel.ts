import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { SideChannel, TurnControls } from '../acp/side-channel.ts';
import type { Listener } from '../common/adapter.ts';
import { classify } from '../common/classify.ts';
import { cutOff, type Failure, type FailureKind, stopped } from '../common/failure.ts';

type SessionEvent =
  | { type: 'session.info' | 'session.warning'; data: { message: string } }
  | { type: 'session.error'; data: { message: string; errorType?: string; statusCode?: number } }
  | { type: 'model.call_failure'; data: { statusCode?: number; errorMessage?: string } }
  | { type: 'assistant.turn_start' }
  | { type: 'assistant.usage'; data: ResponseUsage };

interface ResponseUsage {
  inputTokens?: number;
  outputTokens?: number;
  cacheReadTokens?: number;
  finishReason?: string;
  interactionType?: string;
}

const TYPES: SessionEvent['type'][] = [
  'session.info',
  'session.warning',
  'session.error',
  'model.call_failure',
  'assistant.turn_start',
  'assistant.usage',
];

export const SESSION_EVENTS = {
  method: 'github.com/copilot/sessionEvent',
  subscription: { 'github.com/copilot': { events: TYPES } },
};

/** By Copilot's type of error, for one whose words and status say nothing. */
const KINDS: Record<string, FailureKind> = {
  authentication: 'auth',
  authorization: 'auth',
  quota: 'billing',
  rate_limit: 'rate_limit',
  context_limit: 'input_too_large',
};

interface WatchedTurn {
  controls: TurnControls;
  /** Copilot's own remarks, which it is about to send as reply text too. */
  remarks: Set<string>;
  failuresInARow: number;
  hasStarted?: boolean;
  lastResponse?: ResponseUsage;
  failure?: Failure;
}

/** Over ACP, Copilot's errors and remarks are reply text and every turn ends well. Its own events tell them apart. */
export class CopilotSideChannel implements SideChannel {
  private turn?: WatchedTurn;
  private window?: number;

  constructor(private readonly listener: Listener) {}

  begin(controls: TurnControls): void {
    this.turn = { controls, remarks: new Set(), failuresInARow: 0 };
  }

  async end(isAlive: boolean): Promise<Failure | undefined> {
    const { turn } = this;
    this.turn = undefined;
    if (!turn || turn.failure || !isAlive) return turn?.failure;
    if (!turn.lastResponse)
      return stopped(
        'Copilot told of no response from the model. A hook may have stopped the turn, or it needs an update',
      );
    return turn.lastResponse.finishReason === 'length' ? cutOff() : undefined;
  }

  correct(update: SessionUpdate): SessionUpdate | undefined {
    if (update.sessionUpdate === 'usage_update') {
      // Its size is an estimate from before the request. The service's own count is reported instead.
      this.window = update.size;
      return undefined;
    }
    const text =
      update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text' && update.content.text;
    return text && this.turn?.remarks.has(text) ? undefined : update;
  }

  takesCancel(): boolean {
    return this.turn?.hasStarted === true;
  }

  takeEvent(raw: unknown): void {
    const { turn } = this;
    const event = raw as SessionEvent;
    if (!turn) return;
    if (event.type === 'assistant.turn_start') turn.hasStarted = true;
    else if (event.type === 'session.info') turn.remarks.add(`Info: ${event.data.message}`);
    else if (event.type === 'session.warning') {
      turn.remarks.add(`Warning: ${event.data.message}`);
      this.listener.event({ type: 'notice', text: event.data.message });
    } else if (event.type === 'session.error') {
      const { message, statusCode, errorType = '' } = event.data;
      const guess = classify(message, statusCode);
      turn.remarks.add(`Error: ${message}`);
      turn.failure = guess.kind === 'transient' ? { kind: KINDS[errorType] ?? 'transient', message } : guess;
    } else if (event.type === 'model.call_failure') this.limitRetries(turn, event.data);
    else if (event.type === 'assistant.usage') this.takeResponse(turn, event.data);
  }

  /** One retry rides out one bad response. Squad waits out anything more itself, without holding a slot. */
  private limitRetries(
    turn: WatchedTurn,
    { statusCode = 0, errorMessage }: { statusCode?: number; errorMessage?: string },
  ) {
    // What a response had said before it broke off is asked for again.
    turn.controls.dropAnswer();
    turn.failuresInARow += 1;
    if (turn.failuresInARow > 1 && (statusCode === 429 || statusCode >= 500))
      turn.controls.abandon(classify(errorMessage ?? `HTTP ${statusCode}`, statusCode));
  }

  private takeResponse(turn: WatchedTurn, response: ResponseUsage): void {
    const { inputTokens: input = 0, outputTokens: output = 0, cacheReadTokens: cached = 0 } = response;
    const usage = { input_tokens: input, cached_input_tokens: cached, output_tokens: output };
    this.listener.event({ type: 'usage', usage });
    // It also asks the model for other things, such as a summary when it compacts.
    if ((response.interactionType ?? 'conversation-agent') !== 'conversation-agent') return;
    Object.assign(turn, { lastResponse: response, failuresInARow: 0, failure: undefined });
    if (input > 0) this.listener.event({ type: 'context', tokens: input + output, window: this.window });
  }
}
