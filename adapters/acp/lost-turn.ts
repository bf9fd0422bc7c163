/** For an agent that drops a turn from its conversation unless the turn ends well: what the next turn must be told of it. */

import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Prompt } from '../common/adapter.ts';
import { oneLine, preview } from '../text/text.ts';

const REQUEST_CHARS = 50_000;
const CALLS_KEPT = 100;
const CALL_CHARS = 300;

interface Unfinished {
  sessionId: string;
  /** As it was sent, and as it was asked for. */
  sent: Pick<Prompt, 'id' | 'text'>;
  request: string;
  calls: string[];
}

/** The turn that has begun and not ended well. It is a file, since the agent's process ends with such a turn. */
export class LostTurn {
  private readonly file: string;
  turn?: Unfinished;

  constructor(stateDir: string) {
    this.file = join(stateDir, 'acp-unfinished-turn.json');
    if (existsSync(this.file)) this.turn = JSON.parse(readFileSync(this.file, 'utf8') || 'null') ?? undefined;
  }

  /** Notes a turn, and gives its prompt with whatever the agent has lost of the one before. */
  begin(sessionId: string, prompt: Prompt, isLost: boolean): Prompt {
    const before = isLost ? this.turn : undefined;
    const isSameRequest = before !== undefined && prompt.text.includes(before.request);
    const text = before ? withLost(before, prompt.text, isSameRequest) : prompt.text;
    // A second stop loses the account of the first too, so that becomes part of this turn's own.
    const request = before && !isSameRequest ? text : prompt.text;
    this.save({ sessionId, sent: { id: prompt.id, text }, request, calls: isSameRequest ? before.calls : [] });
    return { ...prompt, text };
  }

  noteCall(name: string, summary: string): void {
    if (this.turn)
      this.save({
        ...this.turn,
        calls: [...this.turn.calls, oneLine(`${name}: ${summary}`, CALL_CHARS)].slice(-CALLS_KEPT),
      });
  }

  end(): void {
    this.turn = undefined;
    rmSync(this.file, { force: true });
  }

  private save(turn: Unfinished): void {
    this.turn = turn;
    writeFileSync(`${this.file}.new`, JSON.stringify(turn), { mode: 0o600 });
    renameSync(`${this.file}.new`, this.file);
  }
}

function withLost({ request, calls }: Unfinished, text: string, isSameRequest: boolean): string {
  const made =
    calls.length > 0
      ? `You had begun these tool calls for it:\n${calls.map((call) => `- ${call}`).join('\n')}\n\n`
      : '';
  if (isSameRequest && !made) return text;
  if (isSameRequest)
    return `[squad] You were interrupted in the request below. ${made}Check what is already done, and do not do it twice.\n\n${text}`;
  const stopped =
    '[squad] This earlier request was stopped before it ended. Go on with it only if the present message asks for that.';
  return `${stopped}\n\n${preview(request, REQUEST_CHARS)}\n\n${made}The present message:\n${text}`;
}
