import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { SideChannel, TurnControls } from '../acp/side-channel.ts';
import { Spending, type TokenCounts } from '../acp/spending.ts';
import type { Launch, Listener } from '../common/adapter.ts';
import { classify } from '../common/classify.ts';
import { type Failure, ofProvider, stopped } from '../common/failure.ts';
import { forgetAnswers, keptAnswers, NO_ANSWER } from './answers.ts';
import { type ApiError, ChatRecord } from './record.ts';

const POLL_MS = 250;
/** Its own remark that a hook has blocked something, which it sends as reply text. */
const BLOCKED = /^✗ \*\*(UserPromptSubmit|PreToolUse) blocked\*\*: (.*)$/s;

/** Qwen Code puts each response's tokens on an empty piece of text, and retries a failing service silently for minutes. */
export class QwenSideChannel implements SideChannel {
  private record?: ChatRecord;
  private sessionId = '';
  private turn?: { controls: TurnControls; timer: NodeJS.Timeout; failure?: Failure };
  private readonly spending = new Spending(undefined);
  private lastOutput = 0;

  constructor(
    private readonly launch: Launch,
    private readonly listener: Listener,
  ) {}

  async attach(sessionId: string) {
    this.sessionId = sessionId;
    this.record = new ChatRecord(this.launch, sessionId);
    return {};
  }

  begin(controls: TurnControls): void {
    this.record?.skipToEnd();
    forgetAnswers(this.launch);
    // Each of these errors stands for four requests already, since its HTTP client has retries of its own.
    const limitRetries = ({ error_message: message, status_code: status }: ApiError) => {
      const failure = classify(message, status);
      const isRetried = status === undefined ? failure.kind === 'offline' : status === 429 || status >= 500;
      if (isRetried) controls.abandon(ofProvider(failure));
    };
    // A record that cannot be read only leaves the retries to Qwen Code.
    const timer = setInterval(() => this.record?.readErrors(limitRetries).catch(() => {}), POLL_MS).unref();
    this.turn = { controls, timer };
  }

  async end(): Promise<Failure | undefined> {
    const { turn } = this;
    clearInterval(turn?.timer);
    this.turn = undefined;
    const [answer, ...later] = await keptAnswers(this.launch, this.sessionId);
    if (answer && answer !== NO_ANSWER && later.length === 0) turn?.controls.replaceAnswer(answer);
    return turn?.failure;
  }

  correct(update: SessionUpdate): SessionUpdate | undefined {
    // Its size leaves out the response that it has just had.
    if (update.sessionUpdate === 'usage_update') return { ...update, used: update.used + this.lastOutput };
    // Outside a turn, the counts are those of replayed history.
    if (update.sessionUpdate !== 'agent_message_chunk' || update.content.type !== 'text' || !this.turn) return update;
    const usage = this.spending.take(update._meta?.usage as TokenCounts | undefined);
    if (usage) {
      this.lastOutput = usage.output_tokens;
      this.listener.event({ type: 'usage', usage });
    }
    const [, hook, reason] = BLOCKED.exec(update.content.text) ?? [];
    if (hook === 'UserPromptSubmit') this.turn.failure = stopped('a hook blocked the prompt', reason);
    return hook ? undefined : update;
  }
}
