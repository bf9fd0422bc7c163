import type { CliEvent, Usage } from '../common/adapter.ts';
import { subjectOf } from '../common/tool-input.ts';
import type { CostMeter } from './cost.ts';
import type { ApiUsage, Block, Message, Result, StreamEvent } from './protocol.ts';

const TOKEN_KEYS = ['input_tokens', 'cached_input_tokens', 'output_tokens'] as const;
const noUsage = (): Usage => ({ input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 });

/** Claude's messages as Squad's events. */
export class EventTranslator {
  /** Where Claude compacts, which may be far below the model's own window. */
  window?: number;
  private model?: string;
  private streamedMessage?: string;
  private hasText = false;
  private startsParagraph = false;
  private call: ApiUsage = {};
  private reported = noUsage();

  constructor(
    private readonly cost: CostMeter,
    private readonly emit: (event: CliEvent) => void,
  ) {}

  startTurn(): void {
    this.model = undefined;
    this.hasText = false;
  }

  translate(message: Message): void {
    // Tools' results come between two calls of the model, be it a subagent's.
    if (message.type === 'user') void this.countCost();
    // What Claude's own subagents say is neither the reply nor part of this context.
    if (message.parent_tool_use_id) this.emit({ type: 'activity' });
    else if (message.type === 'stream_event') this.stream(message.event);
    else if (message.type === 'result') this.settleUsage(message);
    else if (message.type === 'assistant') {
      const { id, model, content } = message.message;
      // An API error comes as a message from a made-up model.
      const showsText = id !== this.streamedMessage && model !== '<synthetic>';
      for (const block of content) this.block(block, showsText);
    } else if (message.type === 'user' && Array.isArray(message.message.content)) {
      for (const block of message.message.content) this.block(block, false);
    } else if (message.type === 'system' && message.subtype === 'compact_boundary') {
      const { trigger, pre_tokens: preTokens, post_tokens: tokens } = message.compact_metadata;
      this.emit({ type: 'compaction', trigger, preTokens });
      if (tokens !== undefined) this.emit({ type: 'context', tokens, window: this.window });
    } else this.emit({ type: 'activity' });
  }

  private stream(event: StreamEvent): void {
    if (event.type === 'message_start') {
      const { id, model, usage } = event.message;
      this.streamedMessage = id;
      this.startsParagraph = true;
      this.call = usage;
      if (model !== this.model) this.emit({ type: 'model', model });
      this.model = model;
    } else if (event.type === 'content_block_delta' && event.delta.text) this.text(event.delta.text);
    else if (event.type === 'message_delta') this.countCall(event.usage ?? {});
    else this.emit({ type: 'activity' });
  }

  private text(text: string): void {
    this.emit({ type: 'text', text: this.hasText && this.startsParagraph ? `\n\n${text}` : text });
    this.hasText = true;
    this.startsParagraph = false;
  }

  private block(block: Block, showsText: boolean): void {
    if (block.type === 'text' && showsText) {
      this.startsParagraph = true;
      this.text(block.text);
    } else if (block.type === 'tool_use') {
      this.emit({ type: 'tool_start', id: block.id, name: block.name, summary: subjectOf(block.input) });
    } else if (block.type === 'tool_result') {
      const { tool_use_id: id, is_error, content = '' } = block;
      const output = typeof content === 'string' ? content : content.map(({ text }) => text).join('\n');
      this.emit({ type: 'tool_end', id, ok: !is_error, output });
    }
  }

  /** Each call is reported as it ends, so that a turn that is killed still counts. */
  private countCall(closing: ApiUsage): void {
    const tokens = (key: keyof ApiUsage) => closing[key] || this.call[key] || 0;
    const cached = tokens('cache_read_input_tokens');
    const usage = {
      input_tokens: tokens('input_tokens') + tokens('cache_creation_input_tokens') + cached,
      cached_input_tokens: cached,
      output_tokens: tokens('output_tokens'),
    };
    for (const key of TOKEN_KEYS) this.reported[key] += usage[key];
    this.emit({ type: 'usage', usage });
    // A provider that counts nothing gives 0, which is no size.
    if (usage.input_tokens > 0)
      this.emit({ type: 'context', tokens: usage.input_tokens + usage.output_tokens, window: this.window });
  }

  private async countCost(): Promise<void> {
    const cost_usd = await this.cost.read();
    if (cost_usd > 0) this.emit({ type: 'usage', usage: { ...noUsage(), cost_usd } });
  }

  /** The result adds the rest of the cost, and the calls of subagents and compactions. Its other totals span the whole session. */
  private settleUsage({ model_usage_since_last_result: byModel = {} }: Result): void {
    const usage = { ...noUsage(), cost_usd: 0 };
    for (const spent of Object.values(byModel)) {
      usage.input_tokens += spent.inputTokens + spent.cacheReadInputTokens + spent.cacheCreationInputTokens;
      usage.cached_input_tokens += spent.cacheReadInputTokens;
      usage.output_tokens += spent.outputTokens;
      usage.cost_usd += spent.costUSD;
    }
    for (const key of TOKEN_KEYS) usage[key] = Math.max(0, usage[key] - this.reported[key]);
    usage.cost_usd = this.cost.settle(usage.cost_usd);
    this.reported = noUsage();
    if (Object.values(usage).some((amount) => amount > 0)) this.emit({ type: 'usage', usage });
  }
}
