/** The latest of a job's log, kept up to date while it prints. */
import { useEffect, useRef, useState } from 'react';
import { output, paced } from './live.ts';
import { squad } from './squad.ts';
import type { LogEntry } from './types.ts';

/** How much of a log stays on screen. The job's own page has the rest. */
const KEPT = { chars: 60_000, entries: 600 };

const RETRY_MS = 3000;

export interface Log {
  prompt: string;
  reply?: string;
  /** Each has a number that stays the same as earlier ones go. */
  entries: (LogEntry & { number: number })[];
  /** Earlier entries are left out. */
  isCut: boolean;
}

/** Adds entries to a log. Pieces of text join, and the oldest go once there are too many. */
function extended({ entries: earlier, isCut }: Pick<Log, 'entries' | 'isCut'>, news: LogEntry[]) {
  const entries = [...earlier];
  for (const entry of news) {
    const last = entries.at(-1);
    if (entry.type === 'text' && last?.type === 'text')
      entries.splice(-1, 1, { ...last, text: last.text + entry.text });
    else entries.push({ ...entry, number: (last?.number ?? 0) + 1 });
  }
  const kept: Log['entries'] = [];
  let room = KEPT.chars;
  for (const entry of entries.toReversed()) {
    if (room <= 0 || kept.length >= KEPT.entries) break;
    kept.push(entry.type === 'text' && entry.text.length > room ? { ...entry, text: entry.text.slice(-room) } : entry);
    if (entry.type === 'text') room -= entry.text.length;
  }
  return { entries: kept.reverse(), isCut: isCut || room < 0 || kept.length < entries.length };
}

/** `state` is the job's. A change of it may bring the reply, which no output announces. */
export function useLog(job_id: string, state: string): Log | undefined {
  const [log, setLog] = useState<Log>();
  const read = useRef(() => {});
  useEffect(() => {
    const left = new AbortController();
    let [after, known] = [0, { entries: [], isCut: false } as Pick<Log, 'entries' | 'isCut'>];
    const again = paced(async () => {
      const skim = await squad.call('jobs.skim', { job_id, after }, left.signal).catch(() => undefined);
      if (!skim) return void setTimeout(() => left.signal.aborted || again(), RETRY_MS);
      const { prompt, reply, entries, skipped, cursor } = skim;
      after = cursor;
      known = extended(skipped ? { entries: [], isCut: true } : known, entries);
      setLog({ ...known, prompt, reply });
    });
    read.current = again;
    for (const name of [job_id, 'any']) output.addEventListener(name, again, { signal: left.signal });
    return () => left.abort();
  }, [job_id]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each change of the two is a reason to read
  useEffect(() => void read.current(), [job_id, state]);
  return log;
}
