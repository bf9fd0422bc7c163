import { FOLLOW_UP_MS, RunningTurn } from '../common/running-turn.ts';
import { parseJsonLine } from '../process/lines.ts';
import { ReplyBuffer } from '../text/text.ts';
import { type FailureSigns, failureInsteadOfWaiting, isBlockedPrompt, resultFailure } from './errors.ts';
import type { Message, RateLimitInfo, Result, StreamEvent } from './protocol.ts';

/** What a turn needs of the Claude Code process that runs it. */
export interface TurnHost {
  /** Claude tells of a usage limit when it is reached, not at each turn that meets it. */
  limit(): RateLimitInfo | undefined;
  /** Stops the model, and drops the messages that still wait. */
  interrupt(): void;
}

/** A prompt and its steers, until each has a result and the tasks that they sent to the background have ended. */
export class ClaudeTurn extends RunningTurn {
  /** The prompt and each steer, until a result names them. A late steer gets a result of its own. */
  readonly unanswered = new Set<string>();
  /** The ids of the tasks that run in the background. */
  tasks: string[] = [];
  isStopping = false;
  private clues: FailureSigns = {};
  private hasAnswer = false;
  private hadTasks = false;
  private isRequesting = false;
  private followUpWait?: NodeJS.Timeout;
  /** The text of the response that is streaming, after that of any before it which the token limit cut off. */
  private answer = new ReplyBuffer();
  private wasCutOff = false;
  private continuesCutOff = false;

  constructor(private readonly host: TurnHost) {
    super();
  }

  /** All its messages are answered, and only tasks in the background keep it open. */
  get isIdle(): boolean {
    return this.unanswered.size === 0 && !this.isRequesting;
  }

  take(message: Message): void {
    if (message.type === 'result') this.takeResult(message);
    else if (message.type === 'stream_event') this.takeStream(message.event);
    else if (message.type === 'assistant') {
      this.clues.errorType = message.error;
      this.clues.limitKind = message.api_error_params?.limit_kind;
      if (!message.error) this.steers.confirmTaken();
    } else if (message.type === 'system') this.takeSystem(message);
    else if (message.type === 'command_lifecycle') this.takeLifecycle(message.command_uuid, message.state);
  }

  private takeSystem(message: Extract<Message, { type: 'system' }>): void {
    if (message.subtype === 'api_retry') {
      this.abandonedFor ??= failureInsteadOfWaiting(message);
      if (this.abandonedFor) this.host.interrupt();
    } else if (message.subtype === 'status' && message.status === 'requesting') {
      this.isRequesting = true;
      this.clues.hookReason = undefined;
      for (const id of message.user_message_uuids ?? []) this.steers.markTaken(id);
    } else if (message.subtype === 'informational' && message.prevent_continuation) {
      this.clues.hookReason = message.prompt_submit_outcome?.reason ?? message.content;
    } else if (message.subtype === 'hook_response') {
      const output = parseJsonLine<{ continue?: boolean; stopReason?: string }>(message.stdout ?? '');
      if (output?.continue === false) this.clues.hookReason = output.stopReason;
    } else if (message.subtype === 'background_tasks_changed') {
      this.tasks = message.tasks.filter(({ ambient }) => !ambient).map(({ task_id }) => task_id);
      this.hadTasks ||= this.tasks.length > 0;
      this.completeIfDone();
    }
  }

  private takeStream(event: StreamEvent): void {
    if (event.type === 'message_start') {
      this.steers.confirmTaken();
      this.continuesCutOff = this.wasCutOff;
      if (!this.wasCutOff) this.answer = new ReplyBuffer();
    } else if (event.type === 'content_block_delta') this.answer.add(event.delta.text ?? '');
    else if (event.type === 'message_delta') this.wasCutOff = event.delta?.stop_reason === 'max_tokens';
  }

  /** A message gets no result if it is cancelled while still queued, or if a hook blocks it as it joins the turn. */
  private takeLifecycle(id: string, state: string): void {
    const isBlocked = state === 'completed' && this.steers.isQueued(id);
    if ((state !== 'cancelled' && !isBlocked) || !this.unanswered.delete(id)) return;
    this.steers.refuse(id);
    if (this.unanswered.size > 0) return;
    if (this.isStopping || !this.hasAnswer) this.endInterrupted();
    else this.completeIfDone();
  }

  private takeResult(result: Result): void {
    this.isRequesting = false;
    // A finished background task starts a turn of its own, whose result answers none of our messages.
    const named = result.user_message_uuids ?? (result.origin ? [] : [...this.unanswered]);
    const answered = named.filter((id) => this.unanswered.delete(id));
    if (answered.length === 0 && !this.hadTasks) return;
    if (result.terminal_reason?.startsWith('aborted')) {
      this.endInterrupted();
      return;
    }
    const failure = resultFailure(result, { ...this.clues, limit: this.host.limit() });
    if (!failure) this.takeAnswer(result);
    // A hook that blocks a late steer takes nothing from the answer that the prompt already has.
    else if (this.hasAnswer && isBlockedPrompt(result)) for (const id of answered) this.steers.refuse(id);
    else this.fail(failure);
    this.completeIfDone();
  }

  /** Claude has the model go on after the token limit, and then gives only the last piece as its result. */
  private takeAnswer({ result = '' }: Result): void {
    this.addAnswer(this.continuesCutOff ? this.answer.text : result);
    this.continuesCutOff = false;
    this.hasAnswer = true;
  }

  private completeIfDone(): void {
    const isDone = () => this.hasAnswer && this.isIdle && this.tasks.length === 0;
    const complete = () => isDone() && this.end({ end: 'completed', reply: this.reply });
    clearTimeout(this.followUpWait);
    if (this.hadTasks) this.followUpWait = setTimeout(complete, FOLLOW_UP_MS);
    else complete();
  }
}
