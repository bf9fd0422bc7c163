import type { ResultOf } from '../../../client/index.ts';
import type { StoreEvent } from '../../../engine/model/index.ts';
import { clock } from '../../terminal/format.ts';
import { fitLine } from '../../terminal/layout.ts';
import type { Size } from '../../terminal/turn-view.ts';
import { messageBinding } from '../parts/actions.ts';
import { titled } from '../parts/chrome.ts';
import type { Call } from '../parts/link.ts';
import { List } from '../parts/list.ts';
import type { PendingChoice } from '../parts/summary.ts';
import { type Binding, bind, type Pane, type Section, type Shell, type View } from '../parts/view.ts';
import type { Row } from '../screen/frame.ts';
import { artifactView } from './artifact.ts';
import { choiceCells } from './choices.ts';
import { asTree, type Branch, MOST_SUBAGENTS, SUBAGENT_HEADING, subagentCells } from './subagents.ts';
import { Timeline } from './timeline.ts';
import { TurnPane, turnView } from './turn.ts';

export type Session = ResultOf<'sessions.browse'>['items'][number];
type Artifact = ResultOf<'artifacts.skim'>['artifacts'][number];

const PARTS = ['Output', 'Timeline', 'Artifacts', 'Choices'] as const;
type Part = (typeof PARTS)[number];

const MOST_ARTIFACTS = 200;
const ARTIFACT_START_BYTES = 200;
/** From this width on, the output stays in sight beside the other parts. */
const WIDE = 140;

export class SessionView implements View {
  private part: Part = 'Output';
  private readonly subagents = new List<Branch>(({ id }) => id);
  private readonly artifacts = new List<Artifact>(({ id }) => id);
  private readonly choices = new List<PendingChoice>(({ choice_id }) => choice_id);
  private readonly aliases = new Map<string | null, string>();
  private readonly timeline: Timeline;
  private readonly turn: TurnPane;

  constructor(
    private readonly shell: Shell,
    private readonly session: Session,
  ) {
    this.turn = new TurnPane(shell, () => this.subagents.selected?.job_id);
    this.timeline = new Timeline(shell, session.id, (peer) => this.nameOf(peer));
  }

  matters(event: StoreEvent): boolean {
    return 'session_id' in event && event.session_id === this.session.id;
  }

  async read(call: Call): Promise<void> {
    const session_id = this.session.id;
    const shown = this.shownParts(this.shell.size);
    const bytes = shown.includes('Artifacts') ? ARTIFACT_START_BYTES : undefined;
    const [{ subagents }, { artifacts }] = await Promise.all([
      call('subagents.list', { session_id, limit: MOST_SUBAGENTS }),
      call('artifacts.skim', { session_id, limit: MOST_ARTIFACTS, bytes }),
    ]);
    for (const { id, alias } of subagents) this.aliases.set(id, alias);
    this.subagents.show(asTree(subagents));
    this.artifacts.show(artifacts);
    await Promise.all([
      shown.includes('Output') && this.turn.read(call),
      shown.includes('Timeline') && this.timeline.read(call),
    ]);
  }

  sections(size: Size): Section[] {
    const { id, root_task, repo_path } = this.session;
    const { choices, blocked } = this.shell.summary;
    this.choices.show([...choices, ...blocked].filter(({ session_id }) => session_id === id));
    const tree: Pane = (room) => ({
      title: titled(fitLine(root_task || repo_path, room.columns)),
      ...this.subagents.draw(
        room,
        SUBAGENT_HEADING,
        (branch) => subagentCells(branch, room.columns),
        'No subagents yet.',
      ),
    });
    return [
      { panes: [tree], wants: { rows: this.subagents.total + 1, share: 0.4 } },
      { panes: this.shownParts(size).map((part) => this.paneOf(part)) },
    ];
  }

  bindings(): Binding[] {
    const turnTo = (step: number) => {
      this.part = PARTS.at((PARTS.indexOf(this.part) + step) % PARTS.length) as Part;
    };
    const next = PARTS[(PARTS.indexOf(this.part) + 1) % PARTS.length] as Part;
    return [
      bind('tab', next.toLowerCase(), () => turnTo(1)),
      { keys: ['shift+tab'], run: () => turnTo(-1) },
      ...this.partBindings(),
    ];
  }

  private partBindings(): Binding[] {
    const { shell, part, artifacts, choices, subagents, turn } = this;
    if (part === 'Timeline') return this.timeline.bindings();
    if (part === 'Choices') {
      const choice = choices.selected;
      return choice ? [bind('return', 'answer', () => shell.openChoice(choice)), ...choices.bindings()] : [];
    }
    if (part === 'Artifacts') {
      const artifact = artifacts.selected;
      return artifact
        ? [bind('return', 'read', () => shell.open(artifactView(artifact))), ...artifacts.bindings()]
        : [];
    }
    if (!subagents.selected) return [];
    const { id, alias, job_id } = subagents.selected;
    return [
      ...(turn.job ? turn.bindings(false) : [messageBinding(shell, id, alias, false)]),
      ...(job_id ? [bind('return', 'open', () => shell.open(turnView(shell, job_id)))] : []),
      ...subagents.bindings(),
    ];
  }

  private shownParts({ columns }: Size): Part[] {
    return columns < WIDE ? [this.part] : ['Output', this.part === 'Output' ? 'Timeline' : this.part];
  }

  private paneOf(part: Part): Pane {
    const counts: Partial<Record<Part, number>> = { Artifacts: this.artifacts.total, Choices: this.choices.total };
    const isWide = this.shell.size.columns >= WIDE;
    const title = PARTS.filter((some) => !isWide || (some === 'Output') === (part === 'Output')).flatMap(
      (some, at): Row => {
        const text = counts[some] ? `${some} (${counts[some]})` : some;
        const tone = some === part ? 'bold' : some === 'Choices' && counts[some] ? 'yellow' : 'dim';
        return [{ text: at > 0 ? '  ' : '' }, { text: some === this.part ? `[${text}]` : text, tone }];
      },
    );
    return (size) => {
      if (part === 'Timeline') return { title, ...this.timeline.draw(size) };
      if (part === 'Choices')
        return { title, ...this.choices.draw(size, [], choiceCells, 'Nothing waits for an answer.') };
      if (part === 'Artifacts') {
        const cellsOf = ({ created_at, kind, producer, path, start }: Artifact) => [
          clock(created_at),
          fitLine(kind, 16),
          this.nameOf(producer),
          path ?? { text: start, tone: 'dim' as const },
        ];
        return { title, ...this.artifacts.draw(size, [], cellsOf, 'No artifacts.') };
      }
      const turn = this.turn.draw({ ...size, rows: size.rows - 1 });
      return { title, note: turn.note, rows: this.turn.job ? [turn.title, ...turn.rows] : [] };
    };
  }

  private nameOf(peer: string | null): string {
    return fitLine(this.aliases.get(peer) ?? peer ?? '', 24);
  }
}
