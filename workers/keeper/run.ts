import { randomUUID } from 'node:crypto';
import { findCli } from '../../adapters/catalog.ts';
import type {
  Answer,
  CliEvent,
  Conversation,
  Image,
  Listener,
  Prompt,
  Question,
} from '../../adapters/common/adapter.ts';
import { CliFailure, failureOf } from '../../adapters/common/failure.ts';
import { within } from '../../adapters/process/within.ts';
import { ReplyBuffer } from '../../adapters/text/text.ts';
import { messageOf } from '../../engine/base/index.ts';
import type { RunEvent, RunOrder, RunOutcome } from '../../engine/model/index.ts';
import { CommandRunner, type KeeperIdentity } from '../commands/runner.ts';
import { WorkClock } from '../processes/work-clock.ts';
import type { JournalWriter } from './journal.ts';
import type { KeptCli, Opened } from './kept-cli.ts';
import { fitToKeep } from './secrets.ts';
import { WorktreeCommands } from './worktree-commands.ts';

export type StopReason = 'timeout' | 'stalled' | 'cancelled' | 'suspended';

/** Signs of life only feed a figure measured in minutes, so most need not be written. */
const ACTIVITY_EVERY_MS = 1000;
/** Some CLIs tell the conversation's size just after their result, and the next send is judged by it. */
const LATE_SIZE_MS = 300;
/** A CLI that is not ready for its prompt by then never will be, however long the turn may take. */
const OPEN_MS = 120_000;
/** An adapter says what became of each steer by the end of its turn. One that does not has not delivered it. */
const STEER_VERDICT_MS = 2000;
const EDITING_TOOL = /^(write|edit)$/i;

/** One attempt, from opening the CLI to the last entry of its journal. It goes on whether or not anyone watches. */
export class Run implements Listener {
  /** Settles once the outcome is in the journal. */
  readonly ended: Promise<void>;
  private readonly clock: WorkClock;
  /** Measures the silence since the turn's last sign of life. */
  private silence?: WorkClock;
  private readonly stopping = new AbortController();
  private readonly partial = new ReplyBuffer();
  private readonly asks = new Map<number, (answers: Answer[]) => void>();
  /** The steers that were asked for, by their jobs. */
  private readonly steers = new Set<string>();
  /** What each of the CLI's running edits is about, by the id of its call. */
  private readonly edits = new Map<string, string>();
  private readonly turnBegan: Promise<Conversation>;
  private beginTurn!: (conversation: Conversation) => void;
  /** One for each steer that the CLI has been handed. It settles when the model has it, or never will. */
  private readonly steering: Promise<void>[] = [];
  /** Keeps the steers in order while one of them waits to learn whether the CLI takes its images. */
  private lastSteer = Promise.resolve();
  private readonly worktreeCommands: WorktreeCommands;
  private beforeTurn?: Promise<RunOutcome | undefined>;
  private checking?: Promise<RunOutcome>;
  private lastAsk = 0;
  private lastActivity = Number.NEGATIVE_INFINITY;
  private sizeIsCurrent = false;
  private onSize?: () => void;
  private held = false;
  private over = false;

  constructor(
    readonly order: RunOrder,
    private readonly journal: JournalWriter,
    private readonly cli: KeptCli,
    owner: KeeperIdentity,
    private readonly observer: { wrote(): void; changed(): void },
  ) {
    this.clock = new WorkClock(order.timeoutMs, () => this.stop('timeout'));
    this.turnBegan = new Promise((resolve) => {
      this.beginTurn = resolve;
    });
    const emit = (event: RunEvent) => (event.type === 'activity' ? this.event(event) : this.write(event));
    const reporter = { emit, ask: (questions: Question[]) => this.ask(questions) };
    this.worktreeCommands = new WorktreeCommands(
      new CommandRunner(owner, order, reporter, this.stopping.signal),
      order,
      () => cli.end(),
    );
    journal.onCaughtUp = observer.wrote;
    this.ended = this.execute();
  }

  /** It cannot go on until someone answers. */
  get isWaiting(): boolean {
    return this.held || this.asks.size > 0;
  }

  event(event: CliEvent): void {
    this.silence?.reset();
    if (event.type === 'text') this.partial.add(event.text);
    if (event.type === 'text' || event.type === 'context') this.sizeIsCurrent = event.type === 'context';
    if (event.type === 'context') this.onSize?.();
    this.cli.tellsSize ||= event.type === 'context';
    if (event.type === 'activity') {
      if (performance.now() - this.lastActivity < ACTIVITY_EVERY_MS) return;
      this.lastActivity = performance.now();
    }
    this.write(event);
    if (event.type === 'tool_start' && EDITING_TOOL.test(event.name)) this.edits.set(event.id, event.summary);
    if (event.type !== 'tool_end') return;
    const refusal = this.cli.sandbox?.explainRefusal(event.output, event.ok ? undefined : this.edits.get(event.id));
    this.edits.delete(event.id);
    if (refusal) this.write({ type: 'notice', text: refusal });
  }

  ask(questions: Question[]): Promise<Answer[]> {
    return new Promise((resolve) => {
      if (this.stopping.signal.aborted) return;
      if (questions.length === 0) return resolve([]);
      this.asks.set(++this.lastAsk, resolve);
      this.write({ type: 'ask', id: this.lastAsk, questions });
      this.waitingChanged();
    });
  }

  answer(id: number, answers: Answer[]): void {
    const deliver = this.asks.get(id);
    if (!deliver || this.stopping.signal.aborted) return;
    this.asks.delete(id);
    this.write({ type: 'answered', id });
    this.waitingChanged();
    deliver(answers);
  }

  hold(held: boolean): void {
    this.held = held;
    this.waitingChanged();
  }

  steer(jobId: string, text: string, images: Image[] = []): void {
    if (this.steers.has(jobId)) return;
    this.steers.add(jobId);
    this.lastSteer = this.lastSteer.then(async () => {
      const conversation = await this.turnBegan;
      // A steer that is not handed over runs as a turn of its own, which then tells the reason.
      if (images.length > 0 && (await conversation.whyNoImages?.().catch(messageOf))) return;
      if (this.over || this.checking || this.stopping.signal.aborted || !conversation.steer) return;
      const delivered = conversation.steer(text, images).catch(() => false);
      this.steering.push(delivered.then((isHeard) => (isHeard ? this.write({ type: 'steered', jobId }) : undefined)));
    });
  }

  stop(reason: StopReason): void {
    this.stopping.abort(reason);
  }

  private async execute(): Promise<void> {
    const { signal } = this.stopping;
    const stopped = new Promise<RunOutcome>((resolve) =>
      signal.addEventListener('abort', () => resolve(stoppedOutcome(signal.reason, this.partial.text))),
    );
    const worked = this.work(signal).catch(
      (error): RunOutcome => ({ end: 'failed', failure: failureOf(error), partial: this.partial.text }),
    );
    let outcome = await Promise.race([stopped, worked]);
    this.silence?.stop();
    this.silence = undefined;
    const checks = outcome.end === 'completed' && this.worktreeCommands.checksDue(outcome);
    if (!checks) this.clock.stop();
    if (outcome.end === 'completed') await this.awaitSize();
    if (outcome.end === 'completed' && checks) {
      this.checking = this.worktreeCommands.checkTurn(outcome, checks);
      outcome = await Promise.race([stopped, this.checking]);
      this.clock.stop();
    }
    // After a failure too: the next attempt may be hours away, and must see a new login.
    if (!['completed', 'done', 'found'].includes(outcome.end)) await this.cli.end({ interrupt: signal.aborted });
    if (signal.aborted) await this.worktreeCommands.stop();
    await this.checking;
    // A merge that went through just as it was stopped has happened, and must be told so.
    const commandOutcome = await this.beforeTurn;
    if (commandOutcome?.end === 'found') outcome = commandOutcome;
    else if (!commandOutcome && !this.checking && outcome.end !== 'suspended') await this.worktreeCommands.saveTurn();
    await within(STEER_VERDICT_MS, Promise.all(this.steering));
    this.write({ type: 'ended', outcome });
    this.over = true;
    await this.journal.close();
  }

  private async awaitSize(): Promise<void> {
    if (
      this.sizeIsCurrent ||
      !this.cli.tellsSize ||
      !findCli(this.order.cli, this.order.definition)?.capabilities.context
    )
      return;
    await within(
      LATE_SIZE_MS,
      new Promise<void>((resolve) => {
        this.onSize = resolve;
      }),
    );
    this.cli.tellsSize = this.sizeIsCurrent;
  }

  private async open(signal: AbortSignal): Promise<Opened> {
    const opened = await this.cli.open(this.order, signal);
    this.write({ type: 'opened', nativeId: opened.conversation.nativeId, replaced: opened.replaced });
    for (const text of this.cli.takeNotices()) this.write({ type: 'notice', text });
    return opened;
  }

  private async work(signal: AbortSignal): Promise<RunOutcome> {
    this.beforeTurn = this.worktreeCommands.beforeTurn();
    const outcome = await this.beforeTurn;
    if (outcome) return outcome;
    const ordered = this.order.prompt;
    const opening = this.open(signal);
    if (!ordered) return opening.then(() => ({ end: 'done' }));
    const { conversation, prompt, state } = await inTimeToOpen(
      opening.then(async (opened) => {
        const chosen = await choosePrompt(ordered, opened);
        const refusal = chosen.prompt.images?.length && (await opened.conversation.whyNoImages?.());
        if (refusal) throw new CliFailure({ kind: 'no_images', message: refusal });
        return { ...opened, ...chosen };
      }),
    );
    signal.throwIfAborted();
    this.write({ type: 'delivery', state });
    if (this.journal.catchingUp) await this.journal.catchingUp.then(() => signal.throwIfAborted());
    const openedAs = conversation.nativeId;
    this.watchSilence();
    const turn = conversation.turn(prompt);
    this.beginTurn(conversation);
    const result = await turn;
    const { nativeId } = conversation;
    if (nativeId !== openedAs) this.write({ type: 'opened', nativeId, replaced: false });
    if (result.end === 'completed') return result;
    const failure =
      result.end === 'failed'
        ? result.failure
        : { kind: 'transient' as const, message: 'the CLI stopped the turn unasked' };
    return { end: 'failed', failure, partial: this.partial.text };
  }

  private watchSilence(): void {
    const { stallMs } = this.order;
    this.silence = stallMs === undefined ? undefined : new WorkClock(stallMs, () => this.stop('stalled'));
    this.silence?.setPaused(this.isWaiting);
  }

  private waitingChanged(): void {
    this.clock.setPaused(this.isWaiting);
    this.silence?.setPaused(this.isWaiting);
    this.observer.changed();
  }

  private write(event: RunEvent): void {
    if (this.over) return;
    this.journal.append({ ...fitToKeep(event, this.cli.env), worked: this.clock.read() });
    this.observer.wrote();
  }
}

function stoppedOutcome(reason: StopReason, partial: string): RunOutcome {
  return reason === 'stalled' ? { end: 'timeout', stalled: true, partial } : { end: reason, partial };
}

function inTimeToOpen<T>(opening: Promise<T>): Promise<T> {
  let clock: WorkClock;
  const message = `it did not open its conversation in ${OPEN_MS / 1000} s`;
  return new Promise<T>((resolve, reject) => {
    clock = new WorkClock(OPEN_MS, () => reject(new CliFailure({ kind: 'transient', message })));
    opening.then(resolve, reject);
  }).finally(() => clock.stop());
}

/** The prompt goes out again only if the CLI never saved it. */
async function choosePrompt(
  { id, text, images = [], state, continuation, caveat, recap, recapImages = [] }: NonNullable<RunOrder['prompt']>,
  { conversation, replaced }: Opened,
): Promise<{ prompt: Prompt; state: 'sent' | 'saved' }> {
  const saved =
    state === 'unsent' || replaced
      ? false
      : state === 'saved' || (await conversation.hasSaved({ id, text }).catch(() => undefined));
  const joined = (...parts: string[]) => parts.filter(Boolean).join('\n\n');
  if (saved)
    return { prompt: { id: randomUUID(), text: joined(continuation, recap), images: recapImages }, state: 'saved' };
  // A prompt that has never gone out was written with all that there is to say.
  const later = state === 'unsent' ? '' : recap;
  const added = recapImages.filter(({ base64 }) => !images.some((image) => image.base64 === base64));
  return {
    prompt: { id, text: joined(saved === false ? '' : caveat, text, later), images: [...images, ...added] },
    state: 'sent',
  };
}
