import type { JobSummary } from '../../../client/engine.ts';
import type { ResultOf } from '../../../client/index.ts';
import type { StoreEvent } from '../../../engine/model/index.ts';
import { fitLine, wrapLines } from '../../terminal/layout.ts';
import type { Line } from '../../terminal/paint.ts';
import { liveStepLines } from '../../terminal/run-view.ts';
import { Transcript } from '../../terminal/transcript.ts';
import { collapsedLines, expandedLines, headline, type Turn } from '../../terminal/turn-view.ts';
import { jobBindings } from '../parts/actions.ts';
import { problemLines, titled } from '../parts/chrome.ts';
import type { Call } from '../parts/link.ts';
import { Scroller } from '../parts/scroller.ts';
import { gistOf } from '../parts/summary.ts';
import { type Binding, bind, expandHint, type Pane, type Shell, type View } from '../parts/view.ts';

/** One job's turn, live. Other views hold one for the job that is selected. */
export class TurnPane {
  private shown?: Turn & { job: JobSummary; cursor: number; scroller: Scroller; run?: ResultOf<'workflows.show'> };

  constructor(
    private readonly shell: Shell,
    private readonly jobId: () => string | null | undefined,
    /** The view around it shows the question already. */
    private readonly besideChoice = false,
  ) {}

  /** Nothing while another job's turn is still loaded, so that no key acts on that one. */
  private get turn() {
    return this.shown?.job.job_id === this.jobId() ? this.shown : undefined;
  }

  get job(): JobSummary | undefined {
    return this.turn?.job;
  }

  matters(event: StoreEvent): boolean {
    // A run's steps are jobs of its session.
    if (event.type === 'job' && event.session_id === this.turn?.run?.session_id) return true;
    return 'job_id' in event && event.job_id === this.jobId();
  }

  async read(call: Call): Promise<void> {
    const job_id = this.jobId();
    if (!job_id) return;
    const { transcript = new Transcript(), scroller = new Scroller(true), cursor: after = 0 } = this.turn ?? {};
    const { entries, skipped, cursor, ...latest } = await call('jobs.skim', { job_id, after });
    // Under a flood, what the person is reading would be pushed out.
    const holdsStill = scroller.isPaused && this.shell.expanded;
    if (skipped && !holdsStill) transcript.skip();
    if (!holdsStill) transcript.add(entries);
    const run = latest.job.kind === 'workflow' ? await call('workflows.show', { job_id }) : undefined;
    this.shown = { ...latest, run, transcript, scroller, cursor: holdsStill ? after : cursor };
    // A screen that nobody sits at shows nobody anything, so it takes a key after the job's end.
    const { finished_at } = latest.job;
    if (finished_at && Date.parse(finished_at) <= this.shell.lastKeyAt)
      await call('jobs.markSeen', { job_ids: [job_id] });
  }

  bindings(arrows: boolean, job = this.job): Binding[] {
    const { shell, turn } = this;
    const choice = job && shell.summary.choiceOf(job.job_id);
    return [
      ...(choice ? [bind('a', 'answer', () => shell.openChoice(choice))] : []),
      ...jobBindings(shell, job),
      ...(turn && shell.expanded ? turn.scroller.bindings(arrows) : []),
      ...(job ? [expandHint(shell)] : []),
    ];
  }

  readonly draw: Pane = ({ columns, rows }) => {
    const { turn, shell } = this;
    if (!turn) return { title: titled('Output'), rows: [] };
    const ending = wrapLines(this.standing(turn), columns);
    const title = [headline(turn.job)];
    if (shell.expanded) return { title, ...turn.scroller.draw([...expandedLines(turn, columns), ...ending], rows) };
    if (turn.run) {
      const steps = liveStepLines(turn.run.steps, turn.run.phases, rows - ending.length);
      return { title, rows: [...steps, ...ending].map((line) => [{ ...line, text: fitLine(line.text, columns) }]) };
    }
    const lines = collapsedLines(
      { ...turn, explained: ending.length > 0 || this.besideChoice },
      { columns, rows: rows - ending.length },
      shell.previews,
    );
    return { title, rows: [...lines, ...ending].map((line) => [line]) };
  };

  /** Why the job is not at work, if there is more to say than its state. */
  private standing({ job: { job_id, error, reason }, transcript }: Turn & { job: JobSummary }): Line[] {
    const last = transcript.steps.at(-1);
    // Expanded, the turn ends with its own notice, which need not be said twice.
    const told = this.shell.expanded && last?.type === 'notice' ? last.text : '';
    if (error) return problemLines(error).slice(told.includes(error.message) ? 1 : 0);
    const choice = this.shell.summary.choiceOf(job_id);
    if (choice && (this.besideChoice || told.startsWith('Asks:'))) return [];
    const why = choice ? `Asks: ${gistOf(choice)}` : reason;
    return why ? [{ text: `! ${why}`, tone: 'yellow' }] : [];
  }
}

/** A turn on the whole screen. */
export function turnView(shell: Shell, jobId: string): View {
  const turn = new TurnPane(shell, () => jobId);
  const draw: Pane = (size) => {
    const pane = turn.draw(size);
    return { ...pane, note: pane.note ?? jobId };
  };
  return {
    matters: (event) => turn.matters(event),
    read: (call) => turn.read(call),
    sections: () => [{ panes: [draw] }],
    bindings: () => turn.bindings(true),
  };
}
