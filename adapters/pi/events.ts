import type { CliEvent } from '../common/adapter.ts';
import { subjectOf } from '../common/tool-input.ts';
import { type AssistantMessage, type Message, type PiUsage, textOf } from './protocol.ts';

/** The messages of one turn as Squad's events. */
export class EventTranslator {
  private model?: string;
  private hasText = false;
  private startsParagraph = false;

  constructor(
    private readonly emit: (event: CliEvent) => void,
    private readonly window: number | undefined,
  ) {}

  translate(message: Message): void {
    if (message.type === 'message_update' && message.assistantMessageEvent.type === 'text_delta') {
      this.text(message.assistantMessageEvent.delta ?? '');
    } else if (message.type === 'message_end' && message.message.role === 'assistant') {
      this.endMessage(message.message);
    } else if (message.type === 'tool_execution_start') {
      const { toolCallId: id, toolName: name, args } = message;
      this.emit({ type: 'tool_start', id, name, summary: subjectOf(args) });
    } else if (message.type === 'tool_execution_end') {
      const output = textOf(message.result?.content);
      this.emit({ type: 'tool_end', id: message.toolCallId, ok: !message.isError, output });
    } else if (message.type === 'compaction_end' && message.result) {
      const { tokensBefore: preTokens, estimatedTokensAfter: tokens, usage } = message.result;
      if (usage) this.spend(usage);
      this.emit({ type: 'compaction', trigger: message.reason === 'manual' ? 'manual' : 'auto', preTokens });
      if (tokens !== undefined) this.emit({ type: 'context', tokens, window: this.window });
    } else if (message.type === 'extension_error') {
      this.emit({ type: 'notice', text: `${message.extensionPath} failed: ${message.error}` });
    } else if (message.type === 'extension_ui_request' && message.notifyType === 'error') {
      this.emit({ type: 'notice', text: message.message ?? '' });
    } else this.emit({ type: 'activity' });
  }

  private text(text: string): void {
    if (!text) return;
    this.emit({ type: 'text', text: this.hasText && this.startsParagraph ? `\n\n${text}` : text });
    this.hasText = true;
    this.startsParagraph = false;
  }

  private endMessage({ model, usage }: AssistantMessage): void {
    this.startsParagraph = true;
    if (model !== this.model) this.emit({ type: 'model', model });
    this.model = model;
    const tokens = this.spend(usage);
    if (tokens > 0) this.emit({ type: 'context', tokens, window: this.window });
  }

  /** Reports one call of the model, and gives its size. */
  private spend({ input, output, cacheRead, cacheWrite, cost }: PiUsage): number {
    const usage = {
      input_tokens: input + cacheRead + cacheWrite,
      cached_input_tokens: cacheRead,
      output_tokens: output,
      // A model without prices costs 0 in pi's books, which is not the same as free.
      cost_usd: cost?.total || undefined,
    };
    const tokens = usage.input_tokens + output;
    if (tokens > 0) this.emit({ type: 'usage', usage });
    return tokens;
  }
}
