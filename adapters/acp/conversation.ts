import {
  methods,
  type PromptResponse,
  type RequestPermissionRequest,
  type SessionNotification,
} from '@agentclientprotocol/sdk';
import type { Conversation, Image, Launch, Listener, Prompt, TurnResult } from '../common/adapter.ts';
import { CliFailure, failureOf, stopped } from '../common/failure.ts';
import { pollUntil } from '../process/poll.ts';
import { within } from '../process/within.ts';
import { type AgentConnection, FORM_CANCELLED } from './connection.ts';
import { AgentError } from './errors.ts';
import { WriteGate } from './files.ts';
import { answerForm } from './forms.ts';
import { HistorySearch, SentPrompts } from './history.ts';
import { LostTurn } from './lost-turn.ts';
import { answerPermission, PERMISSION_CANCELLED, withWholeBatch } from './permissions.ts';
import type { Session } from './session.ts';
import type { SideChannel, TurnControls } from './side-channel.ts';
import { Spending, type TokenCounts } from './spending.ts';
import { hasArguments } from './tool-calls.ts';
import { Turn } from './turn.ts';

const CANCEL_REPEAT_MS = 300;
const TURN_START_MS = 60_000;
const CLOSE_SESSION_MS = 10_000;
const MOST_DENIALS = 20;
const AFTER_DENIAL =
  'That tool call was denied. Do not try it again. Go on without it, or say what you cannot do without it.';
const ZERO_WIDTH_SPACE = '\u200b';

type Response = PromptResponse & { usage?: TokenCounts };

export class AcpConversation implements Conversation {
  readonly exited: Promise<unknown>;
  private readonly spending: Spending;
  private readonly writes: WriteGate;
  private readonly lost?: LostTurn;
  private running?: Turn;
  private hasHadTurn = false;
  private search?: HistorySearch;

  constructor(
    private readonly agent: AgentConnection,
    private readonly session: Session,
    private readonly launch: Launch,
    private readonly listener: Listener,
    private readonly sideChannel?: SideChannel,
  ) {
    this.exited = agent.process.exited;
    this.spending = new Spending(launch.nativeId ? undefined : 0);
    this.writes = new WriteGate(launch, listener);
    if (agent.traits.forgetsStoppedTurns) this.lost = new LostTurn(launch.stateDir);
    agent.handlers = {
      update: (notification) => this.takeUpdate(notification),
      permission: async (request) =>
        this.running?.answer(() => this.permit(request), PERMISSION_CANCELLED) ?? PERMISSION_CANCELLED,
      ownEvent: (event) => sideChannel?.takeEvent?.(event),
      owns: (path) => sideChannel?.owns?.(path) === true,
      mayWrite: async (request) =>
        sideChannel?.owns?.(request.path) || (this.running?.answer(() => this.writes.allows(request), false) ?? false),
      form: async (request) =>
        this.running?.answer(() => answerForm(request, listener), FORM_CANCELLED) ?? FORM_CANCELLED,
    };
  }

  get nativeId(): string {
    return this.session.id;
  }

  async whyNoImages(): Promise<string | undefined> {
    if (!this.session.takesImages) return 'it does not announce that it takes any';
    const isForText = this.sideChannel?.modelTakesImages?.() === false;
    return isForText ? `its model ${this.session.model} is set up for text alone` : undefined;
  }

  async turn(asked: Prompt): Promise<TurnResult> {
    const turn = new Turn(this.listener, this.agent.traits, (name, summary) => this.lost?.noteCall(name, summary));
    this.running = turn;
    const prompt =
      this.lost?.begin(this.nativeId, asked, this.lost.turn !== undefined && (await this.hasLost())) ?? asked;
    if (this.session.model) this.listener.event({ type: 'model', model: this.session.model });
    this.sideChannel?.begin(this.controlsOf(turn));
    const result = turn.isInterrupted ? ({ end: 'interrupted' } as const) : await this.send(prompt, turn);
    this.hasHadTurn = true;
    this.running = undefined;
    this.writes.endTurn();
    if (turn.abandonedFor) return { end: 'failed', failure: turn.abandonedFor };
    if (result.end === 'completed' && !turn.isInterrupted) this.lost?.end();
    // Some agents end a cancelled turn as if it had finished, and others with an error.
    return turn.isInterrupted ? { end: 'interrupted' } : result;
  }

  async hasSaved(asked: Prompt): Promise<boolean | undefined> {
    const prompt = this.lost?.turn?.sent.id === asked.id ? this.lost.turn.sent : asked;
    const text = this.asSent(prompt.text);
    if (this.sideChannel?.countSaved)
      return (await this.sideChannel.countSaved(text)) > this.sentPrompts.twinsOf(prompt);
    if (!this.session.canReplay) return undefined;
    const search = new HistorySearch({ ...prompt, text });
    this.search = search;
    try {
      return (await this.session.replay()) ? search.verdict(this.sentPrompts.twinsOf(prompt)) : undefined;
    } catch {
      // Loading may have reset the mode, and no turn may run under the wrong one.
      await this.close();
      return undefined;
    } finally {
      this.search = undefined;
    }
  }

  async steer(text: string, images?: Image[]): Promise<boolean> {
    const { steerMethod } = this.agent.traits;
    if (!steerMethod || !this.running) return false;
    const answer = await this.agent
      .request<{ accepted?: boolean }>(steerMethod, this.message(text, images))
      .catch(() => undefined);
    return answer?.accepted === true;
  }

  async interrupt(): Promise<void> {
    const turn = this.running;
    if (!turn) return;
    if (this.sideChannel?.takesCancel?.() === false) {
      turn.interrupt();
      await pollUntil(() => this.running !== turn || this.sideChannel?.takesCancel?.() === true, TURN_START_MS);
      if (this.running !== turn) return;
    }
    // The cancel goes out first, so that the agent does not take a cancelled request for a denial and carry on.
    const sent = this.agent.cancel(this.nativeId);
    turn.interrupt();
    if (this.agent.traits.losesEarlyCancel) {
      setTimeout(() => this.running === turn && this.interrupt(), CANCEL_REPEAT_MS).unref();
    }
    await sent;
  }

  close(): Promise<void> {
    return this.agent.process.stop();
  }

  /** Whether the conversation lacks the turn that did not end well. One that a kill has cut off may have been saved. */
  private async hasLost(): Promise<boolean> {
    const { sessionId, sent } = this.lost?.turn ?? {};
    const isReopened = sessionId === this.launch.nativeId && !this.hasHadTurn;
    return !sent || !isReopened || (await this.hasSaved(sent)) !== true;
  }

  private controlsOf(turn: Turn): TurnControls {
    const { child } = this.agent.process;
    return {
      abandon: (failure) => {
        if (turn.isInterrupted || this.running !== turn) return;
        turn.abandonedFor = failure;
        void this.interrupt();
      },
      show: (update) => turn.take(update),
      keepAnswer: () => turn.text.keepAnswer(),
      dropAnswer: () => turn.text.dropAnswer(),
      replaceAnswer: (text) => turn.text.replaceAnswer(text),
      isStopped: () => turn.isInterrupted || child.exitCode !== null || child.signalCode !== null,
      endAgent: async () => {
        // An agent that only loses its input may leave its commands running.
        const closed = this.agent.request(methods.agent.session.close, { sessionId: this.nativeId });
        await within(
          CLOSE_SESSION_MS,
          closed.catch(() => {}),
        );
        await this.close();
      },
    };
  }

  private async send(prompt: Prompt, turn: Turn): Promise<TurnResult> {
    let response: Response | undefined;
    let thrown: unknown;
    try {
      this.sentPrompts.add(prompt);
      const params = { ...this.message(prompt.text, prompt.images), _meta: { promptId: prompt.id } };
      response = await this.goOnAfterDenials(turn, await this.agent.request(methods.agent.session.prompt, params));
    } catch (error) {
      thrown = error;
    }
    // A dead agent writes no more records, so there is nothing to wait for.
    const reported = await this.sideChannel?.end(response !== undefined || thrown instanceof AgentError);
    const usage = this.sideChannel && !this.sideChannel.leavesUsage ? undefined : this.spending.take(response?.usage);
    if (usage) this.listener.event({ type: 'usage', usage });
    if (!response || (reported && (response.stopReason !== 'refusal' || reported.kind === 'stopped'))) {
      return { end: 'failed', failure: reported ?? failureOf(thrown) };
    }
    return turn.result(response.stopReason, (messageId) => this.sideChannel?.isAside?.(messageId) === true);
  }

  /** A turn that a denial has cut short has no answer yet, and must not pass for a finished one. */
  private async goOnAfterDenials(turn: Turn, first: Response): Promise<Response> {
    const { stopsAtDenial, label } = this.agent.traits;
    const wasCutShort = ({ stopReason }: Response) =>
      stopsAtDenial && turn.hasDenial && stopReason === 'end_turn' && !turn.text.hasAnswer && !turn.isInterrupted;
    let response = first;
    for (let denials = 1; wasCutShort(response); denials++) {
      if (denials === MOST_DENIALS) throw new CliFailure(stopped(`${label} was denied ${denials} tool calls`));
      turn.hasDenial = false;
      response = await this.agent.request(methods.agent.session.prompt, this.message(AFTER_DENIAL));
    }
    return response;
  }

  private async permit(request: RequestPermissionRequest) {
    const { toolCallId } = request.toolCall;
    const turn = this.running;
    const announced = turn?.openCalls.get(toolCallId);
    const earlier = announced ?? (await this.sideChannel?.lookUp?.(toolCallId));
    if (announced && this.agent.traits.asksWithArguments && !hasArguments(announced) && hasArguments(request.toolCall))
      turn?.take({ ...request.toolCall, sessionUpdate: 'tool_call_update' });
    const { traits } = this.agent;
    const open = traits.asksForBatches ? [...(turn?.openCalls.values() ?? [])] : [];
    const whole = withWholeBatch(request, open, this.launch, traits);
    const response = await answerPermission(whole, earlier, this.launch, this.listener, traits);
    const { outcome } = response;
    const chosen = request.options.find(
      ({ optionId }) => outcome.outcome === 'selected' && outcome.optionId === optionId,
    );
    if (turn && chosen?.kind.startsWith('reject')) turn.hasDenial = true;
    if (earlier && chosen?.kind.startsWith('allow')) this.writes.grant(earlier, chosen.kind === 'allow_always');
    return response;
  }

  private get sentPrompts(): SentPrompts {
    return new SentPrompts(this.launch.stateDir, this.nativeId);
  }

  private message(text: string, images: Image[] = []) {
    const blocks = images.map(({ mediaType, base64 }) => ({ type: 'image', mimeType: mediaType, data: base64 }));
    return { sessionId: this.nativeId, prompt: [{ type: 'text', text: this.asSent(text) }, ...blocks] };
  }

  /** Agents trim a prompt before they look for a slash, so an ordinary space would not hide it. */
  private asSent(text: string): string {
    const { runsSlashCommands, escapePrompt } = this.agent.traits;
    const escaped = escapePrompt?.(text, this.launch.cwd) ?? text;
    return runsSlashCommands && /^\s*\//.test(escaped) ? ZERO_WIDTH_SPACE + escaped : escaped;
  }

  /** Outside a turn, updates are replayed history. Only sizes count then, since some come just after the result. */
  private takeUpdate({ sessionId, update: raw }: SessionNotification): void {
    const update = this.sideChannel ? this.sideChannel.correct(raw) : raw;
    if (!update || sessionId !== this.nativeId) {
      if (this.running) this.listener.event({ type: 'activity' });
    } else if (update.sessionUpdate === 'usage_update') {
      this.spending.noteTotal(update.cost);
      if (update.used > 0)
        this.listener.event({ type: 'context', tokens: update.used, window: update.size || undefined });
    } else {
      (this.search ?? this.running)?.take(update);
    }
  }
}
