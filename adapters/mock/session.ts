import { Journal } from './journal.ts';
import { INVALID_PARAMS, notify, RpcError } from './rpc.ts';
import type { Steers } from './steers.ts';

const OPTIONS = [
  { id: 'model', category: 'model', values: ['mock-1', 'mock-2'] },
  { id: 'effort', category: 'thought_level', values: ['low', 'medium', 'high'] },
];

export interface Opening {
  sessionId?: string;
  cwd: string;
  systemPrompt?: { content: { text: string }[] };
}

/** One conversation as this process holds it. */
export class Session {
  readonly journal: Journal;
  readonly cwd: string;
  readonly instructions: string;
  readonly settings: Record<string, string> = { model: 'mock-1', effort: 'medium' };
  window = 200_000;
  /** Present while a turn runs. */
  running?: AbortController;
  /** Those of the running turn, or else of the last one. */
  steers?: Steers;

  constructor({ sessionId, cwd, systemPrompt }: Opening) {
    this.journal = sessionId === undefined ? Journal.create() : Journal.reopen(sessionId);
    this.cwd = cwd;
    this.instructions = systemPrompt?.content.map(({ text }) => text).join('\n') ?? '';
  }

  get offer() {
    const configOptions = OPTIONS.map(({ id, category, values }) => ({
      id,
      category,
      name: id,
      type: 'select',
      currentValue: this.settings[id],
      options: values.map((value) => ({ value, name: value })),
    }));
    return { sessionId: this.journal.id, configOptions };
  }

  set(configId: string, value: string): void {
    const isOffered = OPTIONS.some(({ id, values }) => id === configId && values.includes(value));
    if (!isOffered) throw new RpcError(INVALID_PARAMS, `Unknown ${configId} ${value}`);
    this.settings[configId] = value;
  }

  update(sessionUpdate: string, fields: object): void {
    notify('session/update', { sessionId: this.journal.id, update: { sessionUpdate, ...fields } });
  }

  say(text: string): void {
    this.update('agent_message_chunk', { content: { type: 'text', text } });
  }

  reportSize(used = this.journal.tokens): void {
    this.update('usage_update', { used, size: this.window, cost: { amount: this.journal.cost, currency: 'USD' } });
  }

  replay(): void {
    for (const happening of this.journal.read()) {
      if (happening.event === 'end') this.say(happening.text);
      if (happening.event !== 'prompt') continue;
      this.update('user_message_chunk', {
        content: { type: 'text', text: happening.text },
        _meta: { promptId: happening.id },
      });
    }
  }
}
