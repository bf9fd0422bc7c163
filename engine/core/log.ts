/** A job's log: what it did, in order, cut down to what is worth keeping in Redis. */

import { preview } from '../../adapters/text/text.ts';
import { aboutJob, type Job, type LogEntry, plainOutput } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine, Transaction } from './engine.ts';

const KEPT_BATCHES = 2000;
const BATCH_TEXT_CHARS = 16_000;
const BATCH_ENTRIES = 200;
const TOOL_OUTPUT_CHARS = 500;
const TAIL_LINES = 20;
const TAIL_CHARS = 1000;

export function appendLog(tx: Transaction, job: Job, entries: LogEntry[]): void {
  if (entries.length === 0) return;
  const batch = condense(entries);
  const number = ++job.output.batches;
  job.output.tail = extendTail(job.output.tail, batch);
  tx.index(keys.log(job.id), JSON.stringify([number, batch]), number);
  if (number > KEPT_BATCHES) tx.unindexUpTo(keys.log(job.id), number - KEPT_BATCHES);
  tx.emit({ type: 'output', ...aboutJob(job), batch: number, tail: job.output.tail });
}

export function logNotice(tx: Transaction, job: Job, text: string): void {
  appendLog(tx, job, [{ type: 'notice', text: preview(text, TOOL_OUTPUT_CHARS) }]);
}

/** Makes one batch of the entries. It joins pieces of text, and keeps only the newest if there are too many. */
function condense(entries: LogEntry[]): LogEntry[] {
  const kept: LogEntry[] = [];
  let room = BATCH_TEXT_CHARS;
  let dropped = false;
  for (const entry of entries.toReversed()) {
    if (kept.length >= BATCH_ENTRIES || (entry.type === 'text' && room <= 0)) dropped = true;
    else if (entry.type === 'tool_end') kept.push({ ...entry, output: preview(entry.output, TOOL_OUTPUT_CHARS) });
    else if (entry.type !== 'text') kept.push(entry);
    else {
      const text = entry.text.slice(-room);
      dropped ||= text.length < entry.text.length;
      room -= text.length;
      const later = kept.at(-1);
      if (later?.type === 'text') later.text = text + later.text;
      else kept.push({ type: 'text', text });
    }
  }
  if (dropped) kept.push({ type: 'notice', text: 'Output came faster than the log keeps it; some is left out here.' });
  return kept.reverse();
}

/** Reads the entries of the batches from `first` to `last`, as far as they are still kept. */
export async function readBatches({ store }: Engine, jobId: string, first: number, last: number): Promise<LogEntry[]> {
  const stored = await store.ids(keys.log(jobId), first, last);
  return stored.flatMap(logEntriesOf);
}

export function extendTail(tail: string, batch: LogEntry[]): string {
  const lines = (tail + plainOutput(batch)).slice(-TAIL_CHARS).trimStart().split(/\n+/);
  return lines.slice(-TAIL_LINES).join('\n');
}

export function logEntriesOf(storedBatch: string): LogEntry[] {
  return (JSON.parse(storedBatch) as [number, LogEntry[]])[1];
}
