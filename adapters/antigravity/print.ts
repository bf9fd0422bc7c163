import type { Launch, Listener, Prompt, TurnResult } from '../common/adapter.ts';
import { WatchedConversation } from '../process/watched-conversation.ts';
import { asArgument, runToExit } from '../pty/one-shot.ts';
import { ConversationRecord } from './record.ts';
import { streamTurn } from './stream-turn.ts';
import { printFlags, readOwnFile } from './ways.ts';

/** A conversation with an agy that has no usable ACP: one process in print mode for each turn. */
export class PrintConversation extends WatchedConversation {
  private readonly record: ConversationRecord;

  constructor(
    private readonly launch: Launch,
    private readonly listener: Listener,
    private readonly way: 'stream' | 'terminal',
  ) {
    super();
    this.record = new ConversationRecord(launch);
  }

  get nativeId(): string {
    return this.record.nativeId;
  }

  protected run({ text }: Prompt, signal: AbortSignal): Promise<TurnResult> {
    if (this.launch.mcpServers?.length) this.notice("This agy is too old to be handed Squad's MCP servers.");
    // A zero-width space survives trimming, and keeps the prompt from running as a slash command.
    const literal = text.replace(/^\s*\//, '\u200b$&');
    if (this.way === 'stream') return streamTurn(this.launch, this.listener, this.record, literal, signal);
    return this.runInTerminal(literal, signal);
  }

  private async runInTerminal(text: string, signal: AbortSignal): Promise<TurnResult> {
    const { launch, listener, record } = this;
    const { profile, cwd } = launch;
    const latest = () => readOwnFile<Record<string, string>>(launch, 'cache/last_conversations.json')?.[cwd];
    const before = latest();
    const command = [...launch.command, ...printFlags(launch, record.id), '--print', asArgument(text)];
    // Such a version asks about each command, even inside its sandbox, and an approval may let one leave it.
    const approvals = profile === 'antigravity_auto' ? 'allow' : 'ask';
    const result = await runToExit({ ...launch, command }, listener, { profile, approvals }, signal);
    const after = latest();
    if (record.id) return result;
    if (after && after !== before) record.confirm(after);
    else if (result.end === 'completed')
      this.notice('agy did not name its conversation, so the next turn starts anew.');
    return result;
  }

  private notice(text: string): void {
    this.listener.event({ type: 'notice', text });
  }
}
