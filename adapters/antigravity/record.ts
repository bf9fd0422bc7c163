/** In print mode agy names a conversation only in its first turn, so until then it goes by a name of Squad's. */
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Launch, Usage } from '../common/adapter.ts';
import { CliFailure } from '../common/failure.ts';
import { replaceFile } from '../common/replace-file.ts';
import { parseJsonLine } from '../process/lines.ts';

interface Saved {
  provisionalId: string;
  id?: string;
  /** agy counts tokens over the whole conversation. */
  spent?: Usage;
}

const fileOf = ({ stateDir }: Launch) => join(stateDir, 'agy-conversation.json');

/** The conversation that the launch asks for, if print mode began it. */
export function savedConversation(launch: Launch): Saved | undefined {
  const saved = existsSync(fileOf(launch)) ? parseJsonLine<Saved>(readFileSync(fileOf(launch), 'utf8')) : undefined;
  return launch.nativeId && [saved?.provisionalId, saved?.id].includes(launch.nativeId) ? saved : undefined;
}

export function lost(id: string | undefined): CliFailure {
  return new CliFailure({ kind: 'conversation_lost', message: `agy does not have the conversation ${id}` });
}

export class ConversationRecord {
  private readonly saved: Saved;

  constructor(private readonly launch: Launch) {
    const saved = savedConversation(launch);
    if (launch.nativeId && !saved) throw lost(launch.nativeId);
    this.saved = saved ?? { provisionalId: randomUUID() };
  }

  get id(): string | undefined {
    return this.saved.id;
  }

  get nativeId(): string {
    return this.saved.id ?? this.saved.provisionalId;
  }

  /** Takes the id that agy reports. False if it started another conversation in place of this one. */
  confirm(id: string): boolean {
    if (!this.saved.id) this.save({ id });
    return this.saved.id === id;
  }

  /** Stores a new total, and gives what was spent since the previous one. */
  spend(total: Usage): Usage {
    const { spent } = this.saved;
    this.save({ spent: total });
    if (!spent || total.input_tokens < spent.input_tokens || total.output_tokens < spent.output_tokens) return total;
    return {
      input_tokens: total.input_tokens - spent.input_tokens,
      cached_input_tokens: Math.max(0, total.cached_input_tokens - spent.cached_input_tokens),
      output_tokens: total.output_tokens - spent.output_tokens,
    };
  }

  private save(change: Partial<Saved>): void {
    replaceFile(fileOf(this.launch), JSON.stringify(Object.assign(this.saved, change)));
  }
}
