import { classify } from '../common/classify.ts';
import { cutOff, type Failure, ofProvider, stopped } from '../common/failure.ts';
import { RunningTurn } from '../common/running-turn.ts';
import type { EventTranslator } from './events.ts';
import { type AssistantMessage, type Message, type Response, textOf } from './protocol.ts';

/** A prompt and its steers, until pi has settled after the last of them. `agent_end` repeats with each retry. */
export class PiTurn extends RunningTurn {
  /** Messages that pi has not yet accepted or refused. A steer that comes too late starts a run of its own. */
  unacknowledged = 0;
  isStopping = false;
  readonly openDialogs = new Set<string>();
  private isActive = false;
  private hasRun = false;
  private hasPrompt = false;
  /** Why the turn fails if it ends now. A later call of the model that works makes up for it. */
  private failure?: Failure;

  constructor(
    private readonly events: EventTranslator,
    private readonly stop: () => void,
  ) {
    super();
  }

  take(message: Message): void {
    this.events.translate(message);
    if (message.type === 'response' && message.command === 'prompt') this.acknowledge(message);
    else if (message.type === 'message_end' && message.message.role === 'assistant') this.takeAnswer(message.message);
    else if (message.type === 'message_update') this.steers.confirmTaken();
    else if (message.type === 'message_end' && message.message.role === 'user') {
      // pi keeps no id with a message, and a steer may have the same words as the prompt.
      if (this.hasPrompt) this.steers.markTaken(textOf(message.message.content).trim());
      this.hasPrompt = true;
    } else if (message.type === 'agent_settled') {
      this.isActive = false;
      this.endIfSettled();
    } else if (message.type === 'auto_retry_start') {
      const failure = ofProvider(classify(message.errorMessage));
      // One more try rides out a bad response. Anything longer is Squad's to wait for, without holding a slot.
      if (message.attempt === 1 && failure.kind !== 'rate_limit') return;
      if (!this.isStopping) this.abandonedFor = failure;
      this.stop();
    }
  }

  private acknowledge({ error, data }: Response): void {
    this.unacknowledged--;
    if (data?.disposition === 'started') {
      this.isActive = true;
      this.hasRun = true;
      // An abort that came before the run did had nothing to stop.
      if (this.isStopping) this.stop();
    } else if (!this.hasRun && error) {
      this.failure = /^No model selected/i.test(error) ? { kind: 'auth', message: error } : classify(error);
    } else if (!this.hasRun && data?.disposition === 'handled') {
      this.failure = stopped("one of pi's extensions took the prompt, and the model never saw it");
    } else if (data?.disposition === 'queued' && !this.hasRun) {
      this.isActive = true;
      this.hasRun = true;
    }
    this.endIfSettled();
  }

  private takeAnswer(message: AssistantMessage): void {
    const { stopReason, content } = message;
    this.failure = failureIfLast(message);
    if (stopReason !== 'error' && stopReason !== 'aborted') this.steers.confirmTaken();
    if (stopReason === 'stop' || stopReason === 'length') this.addAnswer(textOf(content));
  }

  private endIfSettled(): void {
    if (this.isActive || this.unacknowledged > 0) return;
    if (this.isStopping) this.endInterrupted();
    else if (this.failure) this.fail(this.failure);
    else this.end({ end: 'completed', reply: this.reply });
  }
}

/** What it means if a turn ends with this message of the model's. */
function failureIfLast({ stopReason, errorMessage }: AssistantMessage): Failure | undefined {
  switch (stopReason) {
    case 'stop':
      return undefined;
    case 'length':
      return cutOff();
    case 'error':
      return ofProvider(classify(errorMessage ?? 'the model failed without a reason'));
    case 'aborted':
    case 'toolUse':
      return stopped("one of pi's extensions stopped the turn");
    default:
      return stopped(`pi ended the turn early, with the reason ${stopReason}`);
  }
}
