/** A conversation on disk: one JSON line per happening, from which a new process rebuilds its state. */
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseJsonLine } from '../process/lines.ts';
import { scriptOf } from './cues.ts';
import { INVALID_PARAMS, RpcError } from './rpc.ts';
import {
  argumentOf,
  asksToRepair,
  asksToRepeat,
  isFromSquad,
  parseScript,
  parseTakeover,
  type Script,
  saying,
} from './script.ts';

export type JournalEvent =
  | { event: 'started'; resumed: boolean }
  | { event: 'prompt'; text: string; id?: string; model?: string; effort?: string }
  | { event: 'steer' | 'steer_queued' | 'step' | 'error'; text: string }
  | { event: 'answer' | 'permission'; question: string; text: string }
  | { event: 'end'; text: string; cost: number; tokens: number }
  | { event: 'reached' | 'cancelled' };

const { SQUAD_MOCK_DIR, SQUAD_HOME, SQUAD_MOCK_LOG } = process.env;
const DIRECTORY = SQUAD_MOCK_DIR || join(SQUAD_HOME || join(homedir(), '.squad'), 'mock');
const isLogged = ({ event }: JournalEvent) => event !== 'step' && event !== 'reached';

export class Journal {
  /** The prompt that is running, or was left unfinished. */
  script?: Script;
  cost = 0;
  tokens = 0;
  private lastReply?: string;
  /** What the last request's `[repair]` says to reply if Squad sends the first reply back. */
  private repairedReply?: string;
  private readonly file: string;

  private constructor(readonly id: string) {
    this.file = join(DIRECTORY, `${id}.jsonl`);
  }

  static create(): Journal {
    mkdirSync(DIRECTORY, { recursive: true, mode: 0o700 });
    const journal = new Journal(crypto.randomUUID());
    journal.record({ event: 'started', resumed: false });
    return journal;
  }

  static reopen(id: string): Journal {
    const journal = new Journal(id);
    if (!/^[\w-]+$/.test(id) || !existsSync(journal.file)) throw new RpcError(INVALID_PARAMS, `Unknown session ${id}`);
    const happenings = journal.read();
    for (const happening of happenings) journal.apply(happening);
    const last = happenings.at(-1);
    if (last) logIfMissed(last);
    // A kill may have torn the last line.
    appendFileSync(journal.file, '\n');
    journal.record({ event: 'started', resumed: true });
    return journal;
  }

  read(): JournalEvent[] {
    return readFileSync(this.file, 'utf8')
      .split('\n')
      .flatMap((line) => parseJsonLine<JournalEvent>(line) ?? []);
  }

  record(happening: JournalEvent): void {
    const line = `${JSON.stringify({ ...happening, at: Date.now(), pid: process.pid, conversation: this.id })}\n`;
    appendFileSync(this.file, line, { mode: 0o600 });
    if (SQUAD_MOCK_LOG && isLogged(happening)) appendFileSync(SQUAD_MOCK_LOG, line);
    this.apply(happening);
  }

  delete(): void {
    rmSync(this.file);
  }

  private scriptFor(message: string): Script {
    const { script, lastReply, repairedReply } = this;
    const takenOver = parseTakeover(message);
    if (takenOver) return takenOver;
    if (script && isFromSquad(message) && !isFromSquad(script.source)) return script;
    if (!script && lastReply !== undefined && asksToRepeat(message)) return saying(lastReply);
    if (repairedReply !== undefined && asksToRepair(message)) return saying(repairedReply);
    // A failed prompt that is sent again keeps its counts, so that `x1` lets the second try through.
    return { ...scriptOf(message), reached: script?.source === message ? script.reached : [] };
  }

  private apply(happening: JournalEvent): void {
    const { script } = this;
    if (happening.event === 'prompt') {
      this.script = this.scriptFor(happening.text);
      if (!isFromSquad(happening.text) || this.script.handover) this.repairedReply = argumentOf(this.script, 'repair');
    } else if (happening.event === 'end') {
      this.script = undefined;
      this.lastReply = happening.text;
      this.cost += happening.cost;
      this.tokens = happening.tokens;
    } else if (script && happening.event === 'steer') {
      const { text, directives } = parseScript(happening.text);
      script.directives.push(...directives);
      script.text = `${script.text}\n${text}`.trim();
    } else if (script && happening.event === 'step') {
      script.outputs.push(happening.text);
    } else if (script && happening.event === 'answer') {
      script.outputs.push(`answer: ${happening.text}`);
    } else if (script && happening.event === 'reached') {
      script.reached[script.outputs.length] = (script.reached[script.outputs.length] ?? 0) + 1;
    }
  }
}

/** Counts one more arrival at a place that several conversations share. Gives how many came before it. */
export function countSharedArrival(place: string): number {
  const file = join(DIRECTORY, `${createHash('sha256').update(place).digest('hex')}.count`);
  appendFileSync(file, '.', { mode: 0o600 });
  return readFileSync(file).length - 1;
}

/** A kill between saving and logging leaves the log one line short, and only ever the last one. */
function logIfMissed(last: JournalEvent): void {
  if (!SQUAD_MOCK_LOG || !isLogged(last)) return;
  const line = `${JSON.stringify(last)}\n`;
  if (!existsSync(SQUAD_MOCK_LOG) || !readFileSync(SQUAD_MOCK_LOG).includes(line)) appendFileSync(SQUAD_MOCK_LOG, line);
}
