import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { SideChannel } from '../acp/side-channel.ts';
import type { Launch, Listener, Usage } from '../common/adapter.ts';
import { readSettings, valueAt } from '../common/settings.ts';
import { pollUntil } from '../process/poll.ts';
import { serversReady } from './servers.ts';
import { droidHome } from './settings.ts';

const SAVE_WAIT_MS = 3000;

/** Droid counts no tokens over ACP, but keeps their running total in a file beside its conversation. */
export class DroidSideChannel implements SideChannel {
  private sessionId = '';
  private file?: string;
  private reported: Usage = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };
  /** How long Droid had worked in the conversation when the turn began. It saves the new time as a turn ends. */
  private activeMs: unknown;

  constructor(
    private readonly launch: Launch,
    private readonly listener: Listener,
  ) {}

  async attach(sessionId: string) {
    this.sessionId = sessionId;
    this.reported = this.total() ?? this.reported;
    if (!(await serversReady(this.launch)))
      this.listener.event({ type: 'notice', text: "Droid has not loaded Squad's tools, so it works without them." });
    return {};
  }

  begin(): void {
    this.activeMs = this.saved('assistantActiveTimeMs');
  }

  async end(isAlive: boolean): Promise<undefined> {
    await pollUntil(() => this.saved('assistantActiveTimeMs') !== this.activeMs, isAlive ? SAVE_WAIT_MS : 0);
    this.report();
  }

  /** A budget can stop a running turn only if it hears of the tokens on the way. */
  correct(update: SessionUpdate): SessionUpdate {
    if (update.sessionUpdate === 'tool_call') this.report();
    return update;
  }

  private report(): void {
    const [before, now] = [this.reported, this.total()];
    if (!now || now.input_tokens <= before.input_tokens) return;
    this.reported = now;
    const usage = {
      input_tokens: now.input_tokens - before.input_tokens,
      cached_input_tokens: now.cached_input_tokens - before.cached_input_tokens,
      output_tokens: now.output_tokens - before.output_tokens,
    };
    this.listener.event({ type: 'usage', usage });
  }

  private total(): Usage | undefined {
    const counts = this.saved('tokenUsage');
    if (!counts) return undefined;
    const count = (name: string) => Number(valueAt(counts, name) ?? 0);
    return {
      input_tokens: count('inputTokens') + count('cacheReadTokens') + count('cacheCreationTokens'),
      cached_input_tokens: count('cacheReadTokens'),
      output_tokens: count('outputTokens'),
    };
  }

  private saved(key: string): unknown {
    this.file ??= this.findFile();
    return this.file && valueAt(readSettings(this.file), key);
  }

  private findFile(): string | undefined {
    const sessions = join(droidHome(this.launch), 'sessions');
    const projects = existsSync(sessions) ? readdirSync(sessions) : [];
    return projects.map((project) => join(sessions, project, `${this.sessionId}.settings.json`)).find(existsSync);
  }
}
