import type { LogEntry } from '../../engine/model/index.ts';

export type ToolCall = { type: 'tool'; id: string; name: string; summary: string; ok?: boolean; output?: string };
export type TranscriptItem = ToolCall | Extract<LogEntry, { type: 'text' | 'notice' }>;

const KEPT_STEPS = 500;
const KEPT_CHARS = 100_000;
/** Longer text goes on in a new step, so that what has been drawn need not be drawn again. */
const STEP_CHARS = 20_000;
const LEFT_OUT: TranscriptItem = {
  type: 'notice',
  text: 'Earlier output is left out here; `squad jobs logs` has more.',
};

/** The latest of what a turn did, in order and bounded, however much it prints. A step that changes is replaced. */
export class Transcript {
  readonly steps: TranscriptItem[] = [];
  toolCalls = 0;

  add(entries: LogEntry[]): void {
    const { steps } = this;
    for (const entry of entries) {
      const last = steps.at(-1);
      if (entry.type === 'tool_start') {
        this.toolCalls++;
        steps.push({ ...entry, type: 'tool' });
      } else if (entry.type === 'tool_end') {
        const at = steps.findLastIndex((step) => step.type === 'tool' && step.id === entry.id);
        if (at !== -1) steps[at] = { ...(steps[at] as ToolCall), ok: entry.ok, output: entry.output };
      } else if (entry.type === 'text' && last?.type === 'text') {
        steps.splice(-1, 1, ...textSteps(last.text + entry.text));
      } else steps.push(entry);
    }
    this.trim();
  }

  /** What comes next does not follow on from what is here. */
  skip(): void {
    this.steps.splice(0, this.steps.length, LEFT_OUT);
  }

  private trim(): void {
    let chars = 0;
    const { steps } = this;
    const lastDropped = steps.findLastIndex((step, index) => {
      const isFull = chars > KEPT_CHARS || steps.length - index > KEPT_STEPS;
      chars += step.type === 'text' ? step.text.length : 0;
      return isFull;
    });
    if (lastDropped !== -1) steps.splice(0, lastDropped + 1, LEFT_OUT);
  }
}

function textSteps(text: string): TranscriptItem[] {
  const cut = text.length > STEP_CHARS ? text.lastIndexOf('\n', text.length - STEP_CHARS / 2) + 1 || STEP_CHARS : 0;
  return [text.slice(0, cut), text.slice(cut)].filter(Boolean).map((part) => ({ type: 'text', text: part }));
}
