/** How a turn is drawn, wherever it is shown. */

import { plain } from '../../adapters/text/plain.ts';
import { preview } from '../../adapters/text/text.ts';
import type { JobSummary } from '../../client/engine.ts';
import type { LogEntry } from '../../engine/model/index.ts';
import { clock, counted, nameOf, span, spending } from './format.ts';
import { fitLine, wrap, wrapLines } from './layout.ts';
import { type Line, toneOfState } from './paint.ts';
import type { Previews } from './previews.ts';
import type { ToolCall, Transcript, TranscriptItem } from './transcript.ts';

export interface Turn {
  prompt: string;
  transcript: Transcript;
  /** Once there is one. */
  reply?: string;
  /** Its error or question is shown below it, so the notice of that need not be. */
  explained?: boolean;
}

type Said = Exclude<TranscriptItem, ToolCall>;

export interface Size {
  columns: number;
  rows: number;
}

const SHOWN_TOOL_CALLS = 5;
const PROMPT_CHARS = 20_000;

export function headline(job: JobSummary): Line {
  const { alias, cli, model, state, started_at, finished_at, retry_at, usage } = job;
  const until = finished_at ? Date.parse(finished_at) : state === 'running' && Date.now();
  const elapsed = started_at && until && span(until - Date.parse(started_at));
  const status = retry_at ? `delayed until ${clock(retry_at)}` : state;
  const parts = [
    alias ? `${alias} (${[cli, model].filter(Boolean).join(', ')})` : nameOf(job),
    status,
    job.step_counts && stepsText(job.step_counts),
    elapsed,
    spending(usage),
  ];
  return { text: parts.filter(Boolean).join(' · '), tone: toneOfState(state) };
}

function stepsText({ total, failed }: { total: number; failed: number }): string {
  return `${counted(total, 'step')}${failed > 0 ? `, ${failed} failed` : ''}`;
}

/** The start of the prompt, the last tool calls as a tree, and the reply. Where rows are short, the longest gives way. */
export function collapsedLines(
  { prompt, transcript, reply, explained }: Turn,
  { columns, rows }: Size,
  previews: Previews,
): Line[] {
  const { steps, toolCalls } = transcript;
  const latest = steps.findLast(({ type }) => type === 'text' || (type === 'notice' && !explained)) as Said | undefined;
  const enough = (Math.max(previews.reply, previews.prompt) + 2) * columns;
  const asked = promptLines(prompt.slice(0, enough), columns).filter(({ text }) => text !== '>');
  const calls = steps.filter((step) => step.type === 'tool');
  const said = wrap(reply ? reply.slice(0, enough) : (latest?.text.slice(-enough) ?? ''), columns - 2)
    .filter(Boolean)
    .map((text): Line => ({ text: `  ${text}`, tone: !reply && latest?.type === 'notice' ? 'yellow' : undefined }));

  const room = {
    said: Math.min(said.length, previews.reply),
    calls: Math.min(calls.length, SHOWN_TOOL_CALLS),
    asked: Math.min(asked.length, previews.prompt),
  };
  while (room.said + room.calls + room.asked + Number(toolCalls > room.calls) > Math.max(rows, 1)) {
    // The reply is what one came for, so it counts half.
    const most = Math.max(room.asked, room.calls, room.said / 2);
    room[room.asked === most ? 'asked' : room.calls === most ? 'calls' : 'said']--;
  }
  const earlier: Line[] =
    toolCalls > room.calls ? [{ text: `├ … ${toolCalls - room.calls} earlier`, tone: 'dim' }] : [];
  const shown = calls.slice(calls.length - room.calls);
  return [
    ...firstOf(asked, room.asked),
    ...earlier,
    ...shown.map((call, index) => toolLine(call, index === shown.length - 1 ? '└' : '├')),
    ...(reply ? firstOf(said, room.said) : lastOf(said, room.said)),
  ].map((line) => ({ ...line, text: fitLine(line.text, columns) }));
}

function firstOf(lines: Line[], count: number): Line[] {
  const cutAt = count < lines.length ? count - 1 : -1;
  return lines.slice(0, count).map((line, index) => (index === cutAt ? { ...line, text: `${line.text} …` } : line));
}

function lastOf(lines: Line[], count: number): Line[] {
  const cutAt = count < lines.length ? 0 : -1;
  return lines
    .slice(lines.length - count)
    .map((line, index) => (index === cutAt ? { ...line, text: `…${line.text.slice(1)}` } : line));
}

export function promptLines(prompt: string, columns: number): Line[] {
  const text = preview(prompt.trim(), PROMPT_CHARS);
  return text ? wrap(text, columns - 2).map((line) => ({ text: `> ${line}`.trimEnd(), tone: 'bold' })) : [];
}

/** The prompt, then text and tool calls in the order that they happened. With `rows`, only the last so many. */
export function expandedLines(
  { prompt, transcript, reply }: Turn,
  columns: number,
  rows = Number.POSITIVE_INFINITY,
): Line[] {
  const { steps } = transcript;
  // Some CLIs stream nothing, and give only the reply.
  let lines = reply && !steps.some(({ type }) => type === 'text') ? wrapLines([{ text: reply }], columns) : [];
  for (const step of steps.toReversed()) {
    if (lines.length < rows) lines = stepLines(step, columns).concat(lines);
  }
  return (lines.length < rows ? promptLines(prompt, columns).concat(lines) : lines).slice(-rows);
}

const drawnSteps = new WeakMap<TranscriptItem, { columns: number; lines: Line[] }>();

function stepLines(step: TranscriptItem, columns: number): Line[] {
  const drawn = drawnSteps.get(step);
  if (drawn?.columns === columns) return drawn.lines;
  const lines = wrapLines(unwrappedLines(step), columns);
  drawnSteps.set(step, { columns, lines });
  return lines;
}

function unwrappedLines(step: TranscriptItem): Line[] {
  if (step.type === 'text') return [{ text: step.text.replace(/^\n+|\n$/g, '') }];
  if (step.type === 'notice') return entryLines(step);
  const { id, ok, output = '' } = step;
  const ending = ok === undefined ? [] : entryLines({ type: 'tool_end', id, ok, output });
  return [...entryLines({ ...step, type: 'tool_start' }), ...ending];
}

function toolLine({ name, summary, ok }: ToolCall, branch: string): Line {
  const mark = ok === undefined ? '…' : ok ? '✓' : '✗';
  return { text: `${branch} ${mark} ${name} ${summary}`, tone: ok === false ? 'red' : 'dim' };
}

/** One entry of a log that is printed as it comes. Text continues the line before it; the rest stand alone. */
export function entryLines(entry: Exclude<LogEntry, { type: 'text' }>): Line[] {
  if (entry.type === 'notice') return [{ text: `! ${plain(entry.text)}`, tone: 'yellow' }];
  if (entry.type === 'tool_start') return [{ text: fitLine(`├ ${entry.name} ${entry.summary}`), tone: 'cyan' }];
  const output = plain(entry.output).trimEnd().split('\n');
  const tone = entry.ok ? 'dim' : 'red';
  return output.map((text, index) => ({ text: `│ ${index > 0 ? ' ' : entry.ok ? '✓' : '✗'} ${text}`.trimEnd(), tone }));
}
