/** Finding a prompt in the history that an agent replays. */
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { Prompt } from '../common/adapter.ts';

const digestOf = (text: string) => createHash('sha256').update(text).digest('base64url');

/** Most agents replay only a prompt's text, so it takes a count to tell a prompt from an earlier one just like it. */
export class SentPrompts {
  private readonly file: string;

  constructor(stateDir: string, sessionId: string) {
    this.file = join(stateDir, `acp-prompts-${digestOf(sessionId)}`);
  }

  add({ id, text }: Prompt): void {
    appendFileSync(this.file, `${digestOf(text)} ${id}\n`, { mode: 0o600 });
  }

  /** How many other prompts had this one's text. */
  twinsOf({ id, text }: Prompt): number {
    const lines = existsSync(this.file) ? readFileSync(this.file, 'utf8').split('\n') : [];
    const digest = digestOf(text);
    return new Set(lines.filter((line) => line.startsWith(digest) && line !== `${digest} ${id}`)).size;
  }
}

export class HistorySearch {
  private hasIds = false;
  private hasOwnId = false;
  private hasUserText = false;
  private hasAgentText = false;
  private isQuoted = false;
  private copies = 0;
  private message: string[] = [];
  private messageId?: string | null;

  constructor(private readonly prompt: Prompt) {}

  take(update: SessionUpdate): void {
    if (update.sessionUpdate !== 'user_message_chunk') {
      this.hasAgentText ||= update.sessionUpdate === 'agent_message_chunk';
      this.endMessage();
      return;
    }
    if (update.messageId !== this.messageId) this.endMessage();
    this.messageId = update.messageId;
    this.hasUserText = true;
    this.hasIds ||= update._meta?.promptId !== undefined;
    this.hasOwnId ||= update._meta?.promptId === this.prompt.id;
    if (update.content.type === 'text') this.message.push(update.content.text);
  }

  verdict(twins: number): boolean | undefined {
    this.endMessage();
    if (this.hasIds) return this.hasOwnId;
    if (this.copies > twins) return true;
    const hidesPrompts = this.hasAgentText && !this.hasUserText;
    return this.isQuoted || hidesPrompts ? undefined : false;
  }

  /** Chunks in a row may be the parts of one message, or several messages that got no reply. */
  private endMessage(): void {
    const wanted = this.prompt.text.trim();
    const whole = this.message.join('');
    this.copies += whole.trim() === wanted ? 1 : this.message.filter((chunk) => chunk.trim() === wanted).length;
    this.isQuoted ||= whole.includes(wanted);
    this.message = [];
  }
}
