import { randomUUID } from 'node:crypto';
import type { Conversation, Image, Launch, Listener, Prompt, TurnResult } from '../common/adapter.ts';
import { CliFailure, type Failure, failureOf } from '../common/failure.ts';
import { argumentsFor, noticesFor } from './arguments.ts';
import { Channel } from './channel.ts';
import { CostMeter } from './cost.ts';
import { ErrorLog } from './error-log.ts';
import { resultFailure } from './errors.ts';
import { EventTranslator } from './events.ts';
import type { Message, RateLimitInfo, ToolRequest } from './protocol.ts';
import { answerToolRequest, deny } from './tool-requests.ts';
import { savedMessageIds } from './transcript.ts';
import { ClaudeTurn } from './turn.ts';

export class ClaudeConversation implements Conversation {
  readonly nativeId: string;
  readonly exited: Promise<unknown>;
  private readonly channel: Channel;
  private readonly cost: CostMeter;
  private readonly events: EventTranslator;
  private readonly errorLog: ErrorLog;
  private current?: ClaudeTurn;
  private death?: Failure;
  private limit?: RateLimitInfo;
  /** An error result that no prompt caused, which is how Claude reports a failed resume. */
  private startFailure?: Failure;
  /** The messages in this process's history, which its transcript may trail. */
  private held?: Set<string> = new Set();
  private readonly sent = new Set<string>();

  constructor(
    private readonly launch: Launch,
    private readonly listener: Listener,
  ) {
    this.nativeId = launch.nativeId ?? randomUUID();
    this.errorLog = new ErrorLog(launch);
    this.channel = new Channel(launch, [...argumentsFor(launch, this.nativeId), `--debug-file=${this.errorLog.file}`]);
    this.cost = new CostMeter(this.channel);
    this.events = new EventTranslator(this.cost, (event) => {
      if (this.running || event.type === 'usage') listener.event(event);
    });
    this.channel.onMessage = (message) => this.receive(message);
    this.channel.onRequest = (request) => this.answer(request);
    this.exited = this.channel.process.failure().then((failure) => {
      this.death = failure;
      this.running?.fail(failure);
    });
  }

  private get running(): ClaudeTurn | undefined {
    return this.current?.isOver ? undefined : this.current;
  }

  async initialize(): Promise<void> {
    try {
      await this.channel.control({ subtype: 'initialize' });
      if (this.launch.nativeId) {
        this.held = await savedMessageIds(this.launch, this.nativeId);
        await this.cost.start();
      }
    } catch (error) {
      await this.close();
      throw new CliFailure(this.startFailure ?? failureOf(error));
    }
    // Without `summary` this would send the model's service dozens of counting requests.
    this.events.window = await this.channel
      .control<{ maxTokens?: number }>({ subtype: 'get_context_usage', detail: 'summary' })
      .then(
        (context) => context.maxTokens,
        () => undefined,
      );
  }

  async turn({ id, text, images }: Prompt): Promise<TurnResult> {
    if (this.death) return { end: 'failed', failure: this.death };
    const startedAt = Date.now();
    const turn = new ClaudeTurn({
      limit: () => this.limit,
      interrupt: () => void this.interrupt(),
    });
    this.current = turn;
    this.events.startTurn();
    for (const notice of noticesFor(this.launch)) this.listener.event({ type: 'notice', text: notice });
    // Claude drops a message whose id it has seen, and would never answer.
    this.send(turn, this.sent.has(id) || this.held?.has(id) ? randomUUID() : id, text, images);
    const result = await turn.result;
    // After a failure or an interrupt, a task in the background would work on, and a steer would start the next turn.
    if (turn.tasks.length > 0) await this.close();
    else if (turn.unanswered.size > 0) await this.stopModel();
    if (result.end !== 'failed' || result.failure.kind !== 'auth') return result;
    return { end: 'failed', failure: await this.errorLog.correct(result.failure, startedAt) };
  }

  async hasSaved({ id }: Prompt): Promise<boolean | undefined> {
    return (this.death ? await savedMessageIds(this.launch, this.nativeId) : this.held)?.has(id);
  }

  async steer(text: string, images?: Image[]): Promise<boolean> {
    const turn = this.running;
    if (!turn || turn.isStopping) return false;
    const id = randomUUID();
    this.send(turn, id, text, images);
    return turn.steers.add(id);
  }

  async interrupt(): Promise<void> {
    const turn = this.running;
    if (!turn) return;
    turn.isStopping = true;
    // With no model call to abort, Claude would send no result.
    if (turn.isIdle) turn.endInterrupted();
    await this.stopModel();
  }

  async close(): Promise<void> {
    // With its input closed, Claude would carry on with the turn and its tasks.
    for (const task_id of this.current?.tasks ?? [])
      void this.channel.control({ subtype: 'stop_task', task_id }).catch(() => {});
    void this.interrupt();
    await this.channel.process.stop();
    await this.errorLog.remove();
  }

  private async stopModel(): Promise<void> {
    // If this fails the process has ended, and the turn with it.
    await this.channel.control({ subtype: 'interrupt', cancel_queued: true }).catch(() => {});
  }

  private send(turn: ClaudeTurn, id: string, text: string, images: Image[] = []): void {
    this.sent.add(id);
    turn.unanswered.add(id);
    this.channel.say(id, text, images);
  }

  private async answer(request: ToolRequest): Promise<object | undefined> {
    if (request.subtype !== 'can_use_tool') return undefined;
    if (!this.running) return deny('Nobody is there to ask between turns.');
    return answerToolRequest(request, this.launch, this.listener);
  }

  private receive(message: Message): void {
    this.events.translate(message);
    if (message.type === 'result') {
      for (const id of message.user_message_uuids ?? []) this.held?.add(id);
      if (message.is_error && !this.current) this.startFailure = resultFailure(message);
    } else if (message.type === 'rate_limit_event') this.limit = message.rate_limit_info;
    if (!message.parent_tool_use_id) this.running?.take(message);
  }
}
