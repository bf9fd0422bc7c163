import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { SideChannel, TurnControls } from '../acp/side-channel.ts';
import { classify } from '../common/classify.ts';
import { withWait } from '../common/failure.ts';

const RETRY = /^\[Retry (\d+)\/\d+\] (.*)\. Retrying in (\d+)s\.\.\.$/s;
const MODE_CHANGE = /^\[MODE_UPDATE\] \w+$/;
/** Its first wait is about five seconds. It waits for longer only where the service has asked it to. */
const LONGEST_FIRST_WAIT_S = 10;

/** Gemini CLI tells of its retries as thoughts, and of its mode as reply text. Left alone, it would retry for minutes. */
export class GeminiSideChannel implements SideChannel {
  readonly leavesUsage = true;
  private controls?: TurnControls;

  begin(controls: TurnControls): void {
    this.controls = controls;
  }

  async end(): Promise<undefined> {
    this.controls = undefined;
  }

  correct(update: SessionUpdate): SessionUpdate | undefined {
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text')
      return MODE_CHANGE.test(update.content.text) ? undefined : update;
    if (update.sessionUpdate === 'agent_thought_chunk' && update.content.type === 'text') {
      if (update._meta?.retry) this.controls?.dropAnswer();
      this.limitRetries(update.content.text);
    }
    return update;
  }

  /** One retry rides out one bad response. Squad waits out anything more itself, without holding a slot. */
  private limitRetries(thought: string): void {
    const [, attempt, error, seconds] = RETRY.exec(thought) ?? [];
    if (error === undefined) return;
    const status = /"code": ?([45]\d\d)\b/.exec(error)?.[1];
    const failure = classify(error, status ? Number(status) : undefined);
    if (attempt !== '1') this.controls?.abandon(failure);
    else if (Number(seconds) > LONGEST_FIRST_WAIT_S) this.controls?.abandon(withWait(failure, Number(seconds) * 1000));
  }
}
