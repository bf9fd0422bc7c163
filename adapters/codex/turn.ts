import type { CliEvent, Question } from '../common/adapter.ts';
import { modelQuestion } from '../common/approval.ts';
import { type Failure, stopped } from '../common/failure.ts';
import { RunningTurn } from '../common/running-turn.ts';
import { toolEnd, toolStart } from './items.ts';
import type { HookRun, Item, Turn } from './protocol.ts';

/** The items that only a response of the model's can start. */
const RESPONSE_ITEMS = ['agentMessage', 'reasoning', 'plan'];
/** A hook on one of these holds back one tool or agent, and the model goes on. */
const PASSING_HOOKS = /ToolUse$|^permissionRequest$|^subagent/;

/** Follows one turn's items, to tell its answer from commentary and side questions. */
export class CodexTurn extends RunningTurn {
  id?: string;
  /** Codex takes no steer or interrupt before this. False if the turn ended first. */
  readonly started: Promise<boolean>;
  /** Since the model last got anything through. */
  retries = 0;
  isStopping = false;
  /** How Codex ended its own turn. Squad's turn lasts until the agents that it started have ended too. */
  ending?: Turn;
  isFinishing = false;
  /** Codex calls a turn completed even if a hook stopped it, or one of its agents failed after the reply. */
  hiddenFailure?: Failure;
  private announce: (started: boolean) => void = () => {};
  private candidate = '';
  private streamedItem?: string;
  private readonly questions: Question[] = [];

  constructor(private readonly emit: (event: CliEvent) => void) {
    super();
    this.started = new Promise((resolve) => {
      this.announce = resolve;
      void this.result.then(() => resolve(false));
    });
  }

  start(id: string): void {
    this.id = id;
    this.ending = undefined;
    this.keepCandidate();
    this.announce(true);
  }

  addText(itemId: string, text: string): void {
    const startsParagraph = this.streamedItem !== undefined && this.streamedItem !== itemId;
    this.streamedItem = itemId;
    this.emit({ type: 'text', text: startsParagraph ? `\n\n${text}` : text });
  }

  startItem(item: Item): void {
    const event = toolStart(item);
    // Some providers mark no phases. There, what comes before a tool call is commentary.
    if (event) this.candidate = '';
    if (event || RESPONSE_ITEMS.includes(item.type)) {
      this.steers.confirmTaken();
      this.hiddenFailure = undefined;
    }
    this.emit(event ?? { type: 'activity' });
  }

  takeHook({ eventName, status, entries }: HookRun): void {
    if (status !== 'blocked' && status !== 'stopped') return;
    const reason = entries.map(({ text }) => text).join(' ');
    if (PASSING_HOOKS.test(eventName)) {
      this.emit({ type: 'notice', text: `A ${eventName} hook objected: ${reason}` });
    } else this.hiddenFailure = stopped(`a ${eventName} hook stopped the turn`, reason);
  }

  completeItem(item: Item): void {
    this.retries = 0;
    if (item.clientId) this.steers.markTaken(item.clientId);
    if (item.type === 'agentMessage') this.completeMessage(item);
    else if (item.type === 'userMessage') this.keepCandidate();
    else this.emit(toolEnd(item) ?? { type: 'activity' });
  }

  complete(): void {
    this.keepCandidate();
    this.end({ end: 'completed', reply: this.reply, ...(this.questions.length > 0 && { questions: this.questions }) });
  }

  private completeMessage({ id, text = '', phase, delivery, questions }: Item): void {
    if (text && this.streamedItem !== id) this.addText(id, text);
    for (const { title, options } of questions ?? []) {
      this.questions.push(
        modelQuestion(
          title,
          options?.map((label) => ({ label })),
        ),
      );
    }
    // A question asked in passing is marked as a final answer too.
    if (phase !== 'commentary' && delivery !== 'async') this.candidate = text;
  }

  private keepCandidate(): void {
    this.addAnswer(this.candidate);
    this.candidate = '';
  }
}
