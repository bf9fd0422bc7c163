import { randomUUID } from 'node:crypto';
import type { Conversation, Image, Launch, Listener, Prompt, TurnResult } from '../common/adapter.ts';
import type { Failure } from '../common/failure.ts';
import { Agents } from './agents.ts';
import type { AppServer } from './app-server.ts';
import { isWebSocketTrouble, requestFailure, turnFailure } from './errors.ts';
import { listedModels } from './models.ts';
import type { Item, Notification, OpenedThread, RateLimits, TokenUsage, Turn, TurnError } from './protocol.ts';
import { rolloutHas } from './rollout.ts';
import { answerRequest } from './server-requests.ts';
import { CodexTurn } from './turn.ts';
import { UsageMeter } from './usage.ts';

const MAX_RETRIES = 2;

const inputOf = (text: string, images: Image[] = []) => [
  { type: 'text', text },
  ...images.map(({ mediaType, base64 }) => ({ type: 'image', url: `data:${mediaType};base64,${base64}` })),
];

export class CodexConversation implements Conversation {
  readonly exited: Promise<unknown>;
  private opened: OpenedThread = { thread: { id: '', path: null }, model: '' };
  private current?: CodexTurn;
  private limits: RateLimits = {};
  private contextTokens?: number;
  private tokensBeforeCompaction?: number;
  private lastPromptTaken?: string;
  private hasExited = false;
  private readonly meter = new UsageMeter();
  private readonly agents = new Agents();
  private readonly runningItems = new Map<string, Item & { threadId?: string }>();

  constructor(
    private readonly server: AppServer,
    private readonly launch: Launch,
    private readonly listener: Listener,
    private readonly turnSettings: object,
  ) {
    server.onNotification = (notification) => this.receive(notification);
    server.onRequest = (request) => answerRequest(request, launch, listener, this.runningItems);
    this.exited = server.process.failure().then((failure) => {
      this.hasExited = true;
      this.running?.fail(failure);
    });
  }

  get nativeId(): string {
    return this.opened.thread.id;
  }

  private get running(): CodexTurn | undefined {
    return this.current?.isOver ? undefined : this.current;
  }

  async openThread(settings: object): Promise<void> {
    const threadId = this.launch.nativeId;
    this.opened = await (threadId
      ? this.server.call<OpenedThread>('thread/resume', { ...settings, threadId, excludeTurns: true })
      : this.server.call<OpenedThread>('thread/start', settings));
  }

  turn({ id, text, images }: Prompt): Promise<TurnResult> {
    const turn = new CodexTurn((event) => this.listener.event(event));
    this.current = turn;
    this.runningItems.clear();
    this.limits = {};
    this.listener.event({ type: 'model', model: this.opened.model });
    const params = {
      ...this.turnSettings,
      threadId: this.nativeId,
      clientUserMessageId: id,
      input: inputOf(text, images),
    };
    this.server.call('turn/start', params).catch((error) => turn.fail(requestFailure(error)));
    return turn.result;
  }

  async whyNoImages(): Promise<string | undefined> {
    const { model } = this.opened;
    const listed = (await listedModels(this.server, { includeHidden: true })).find(({ id }) => id === model);
    return listed?.inputModalities?.includes('image') === false ? `its model ${model} takes text alone` : undefined;
  }

  async hasSaved(prompt: Prompt): Promise<boolean | undefined> {
    if (!this.hasExited && this.lastPromptTaken === prompt.id) return true;
    const { path } = this.opened.thread;
    return path ? rolloutHas(path, prompt) : undefined;
  }

  async steer(text: string, images?: Image[]): Promise<boolean> {
    const turn = this.running;
    if (!turn || !(await turn.started) || turn.isOver) return false;
    const id = randomUUID();
    const isDelivered = turn.steers.add(id);
    const params = { expectedTurnId: turn.id, clientUserMessageId: id, input: inputOf(text, images) };
    void this.succeeds('turn/steer', params).then((isQueued) => isQueued || turn.steers.refuse(id));
    return isDelivered;
  }

  async interrupt(): Promise<void> {
    const turn = this.running;
    if (!turn || !(await turn.started)) return;
    turn.isStopping = true;
    this.stopAgents();
    if (turn.ending) return;
    // The turn may end of itself meanwhile, and then there is nothing to wait for.
    await Promise.race([this.succeeds('turn/interrupt', { turnId: turn.id }), turn.result]);
  }

  close(): Promise<void> {
    return this.server.process.stop();
  }

  private succeeds(method: string, params: object = {}): Promise<boolean> {
    return this.server.call(method, { threadId: this.nativeId, ...params }).then(
      () => true,
      () => false,
    );
  }

  private receive(notification: Notification): void {
    const { method, params } = notification;
    if (method === 'account/rateLimits/updated') this.limits = params.rateLimits;
    else if (method === 'thread/tokenUsage/updated')
      this.count(params.threadId ?? '', params.turnId, params.tokenUsage);
    else if (method === 'item/started')
      this.runningItems.set(params.item.id, { ...params.item, threadId: params.threadId });
    else if (method === 'item/completed') this.runningItems.delete(params.item.id);

    this.agents.follow(notification, this.nativeId);

    const turn = this.running;
    if (!turn) return;
    for (const text of this.server.warnings.take()) this.listener.event({ type: 'notice', text });
    if (!params.threadId) return;
    this.listener.event({ type: 'activity' });
    // Codex's own subagents have threads of their own, and an earlier turn's command may end during this one.
    const isOurs = params.threadId === this.nativeId && (params.turnId ?? turn.id) === turn.id;
    if (isOurs) this.follow(turn, notification);
    else if (params.threadId !== this.nativeId) this.followAgent(turn, notification);
    if (turn.ending && !turn.isFinishing && this.agents.working.size === 0) void this.finish(turn, turn.ending);
  }

  /** Until its own turn ends, the model hears of its agents and answers for them. After that, only Squad can. */
  private followAgent(turn: CodexTurn, { method, params }: Notification): void {
    if (method === 'turn/started' && turn.isStopping) this.stopAgents();
    if (method === 'error' && params.willRetry && turn.ending) this.limitRetries(turn, params.error);
    if (method !== 'turn/completed' || !turn.ending || turn.isStopping) return;
    if (params.turn.status === 'failed') turn.hiddenFailure ??= this.failureOf(params.turn);
    const said = params.turn.items?.at(-1)?.text;
    if (!said) return;
    this.listener.event({ type: 'notice', text: `An agent of Codex's ended after the reply: ${said}` });
  }

  private stopAgents(): void {
    for (const [threadId, turnId] of this.agents.working) {
      if (turnId) void this.succeeds('turn/interrupt', { threadId, turnId });
    }
  }

  private follow(turn: CodexTurn, { method, params }: Notification): void {
    switch (method) {
      case 'turn/started':
        turn.start(params.turn.id);
        break;
      case 'item/agentMessage/delta':
        turn.addText(params.itemId, params.delta);
        break;
      case 'item/started':
        if (params.item.type === 'contextCompaction') this.tokensBeforeCompaction = this.contextTokens;
        turn.startItem(params.item);
        break;
      case 'item/completed':
        if (params.item.clientId) this.lastPromptTaken = params.item.clientId;
        if (params.item.type === 'contextCompaction') {
          this.listener.event({ type: 'compaction', trigger: 'auto', preTokens: this.tokensBeforeCompaction });
        }
        turn.completeItem(params.item);
        break;
      case 'model/rerouted':
        this.listener.event({ type: 'model', model: params.toModel });
        break;
      case 'error':
        if (params.willRetry) this.limitRetries(turn, params.error);
        break;
      case 'turn/completed':
        turn.ending = params.turn;
        if (params.turn.status === 'completed' && !turn.hiddenFailure) break;
        turn.isStopping = true;
        this.stopAgents();
        break;
      case 'hook/completed':
        turn.takeHook(params.run);
        break;
    }
  }

  private count(threadId: string, turnId: string | undefined, tokenUsage: TokenUsage): void {
    const usage = this.meter.advance(threadId, tokenUsage);
    const isOurThread = threadId === (this.launch.nativeId ?? this.nativeId);
    // A resume repeats the figures of an earlier turn.
    if (usage && (!isOurThread || turnId === this.current?.id)) this.listener.event({ type: 'usage', usage });
    // A provider that counts nothing gives 0, which is no size.
    if (!isOurThread || tokenUsage.last.totalTokens === 0) return;
    this.contextTokens = tokenUsage.last.totalTokens;
    this.listener.event({
      type: 'context',
      tokens: this.contextTokens,
      window: tokenUsage.modelContextWindow ?? undefined,
    });
  }

  private limitRetries(turn: CodexTurn, error: TurnError): void {
    const failure = turnFailure(error, this.limits, this.launch.env.TZ);
    if (isWebSocketTrouble(failure) || (failure.kind === 'transient' && ++turn.retries <= MAX_RETRIES)) return;
    turn.abandonedFor ??= failure;
    void this.interrupt();
  }

  private async finish(turn: CodexTurn, ending: Turn): Promise<void> {
    turn.isFinishing = true;
    const stoppedCommands = await this.stopCommands();
    if (ending.status !== 'completed' && ending.status !== 'interrupted') return turn.fail(this.failureOf(ending));
    if (ending.status === 'completed' && turn.hiddenFailure) return turn.fail(turn.hiddenFailure);
    if (ending.status === 'interrupted' || turn.isStopping) return turn.endInterrupted();
    for (const command of stoppedCommands) {
      this.listener.event({ type: 'notice', text: `Stopped at the end of the turn: ${command}` });
    }
    turn.complete();
  }

  /** Codex leaves a shell command running however its turn ends. Gives the commands that were. */
  private async stopCommands(): Promise<string[]> {
    const commands = [...this.runningItems.values()].filter(({ type }) => type === 'commandExecution');
    const threads = new Set(commands.map(({ threadId }) => threadId));
    // An interrupt may come before a command is announced.
    if (this.current?.isStopping) threads.add(this.nativeId);
    await Promise.all([...threads].map((threadId) => this.succeeds('thread/backgroundTerminals/clean', { threadId })));
    return commands.map(({ command = '' }) => command);
  }

  private failureOf({ status, error }: Turn): Failure {
    return turnFailure(error ?? { message: `the turn ended as ${status}` }, this.limits, this.launch.env.TZ);
  }
}
