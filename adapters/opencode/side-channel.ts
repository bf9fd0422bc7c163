import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { SideChannel, TurnControls } from '../acp/side-channel.ts';
import type { Launch, Listener } from '../common/adapter.ts';
import { type Failure, invalid, stopped } from '../common/failure.ts';
import { pollUntil } from '../process/poll.ts';
import { failureInsteadOfRetry, sessionFailure, stepFailure } from './errors.ts';
import { idOf, ModelCatalog } from './models.ts';
import type { Agent, ModelCall, ServerEvent, SessionInfo } from './protocol.ts';
import { type Rule, rulesFor } from './rules.ts';
import type { Server } from './server.ts';

const IDLE_WAIT_MS = 5000;

interface WatchedTurn {
  abandon(failure: Failure): void;
  isIdle?: boolean;
  failure?: Failure;
  summaries: Set<string>;
  steps: Set<string>;
  /** Why each of the session's own requests ended. */
  reasons: string[];
}

/** Over ACP opencode hides its retries, compactions and HTTP statuses, and counts only a turn's last request. */
export class OpencodeSideChannel implements SideChannel {
  private sessionId = '';
  private window?: number;
  private takesImages = true;
  private tokens?: number;
  private maxSteps = Number.POSITIVE_INFINITY;
  private turn?: WatchedTurn;

  constructor(
    private readonly server: Server,
    private readonly launch: Launch,
    private readonly listener: Listener,
  ) {}

  async attach(sessionId: string) {
    this.sessionId = sessionId;
    const path = `/session/${encodeURIComponent(sessionId)}`;
    const [session, agents, catalog] = await Promise.all([
      this.server.call<SessionInfo>('GET', path),
      this.server.call<Agent[]>('GET', '/agent'),
      ModelCatalog.load(this.server, this.launch),
      this.server.listen<ServerEvent>((event) => this.take(event)),
    ]);
    const agent = agents.find(({ name }) => name === session.agent) ?? agents[0];
    const earlier = this.launch.nativeId && session.model && idOf({ ...session.model, modelID: session.model.id });
    const agentsModel = agent?.model && idOf(agent.model);
    const model = this.launch.model ?? catalog.choose(earlier, agentsModel);
    const earlierEffort = model === earlier ? session.model?.variant : undefined;
    const agentsEffort = model === (agentsModel ?? model) ? agent?.variant : undefined;
    this.window = catalog.windowOf(model);
    this.takesImages = catalog.takesImages(model);
    this.maxSteps = agent?.steps ?? this.maxSteps;
    await this.restrict(path, session, agent);
    return { model, effort: this.launch.effort ?? catalog.chooseEffort(model, earlierEffort, agentsEffort) };
  }

  modelTakesImages(): boolean {
    return this.takesImages;
  }

  begin({ abandon }: TurnControls): void {
    this.turn = { abandon, summaries: new Set(), steps: new Set(), reasons: [] };
  }

  async end(isAlive: boolean): Promise<Failure | undefined> {
    if (!isAlive) return undefined;
    await pollUntil(() => this.turn?.isIdle === true, IDLE_WAIT_MS);
    const { failure, reasons = [] } = this.turn ?? {};
    const atLimit =
      reasons.length >= this.maxSteps ? stopped(`opencode reached its limit of ${this.maxSteps} steps`) : undefined;
    return failure ?? stepFailure(reasons.at(-1)) ?? atLimit;
  }

  correct(update: SessionUpdate): SessionUpdate | undefined {
    if (update.sessionUpdate === 'usage_update') return undefined;
    if (update.sessionUpdate === 'agent_message_chunk' && this.isAside(update.messageId ?? '')) return undefined;
    return update.sessionUpdate === 'tool_call' && update.status === 'pending' && /^[\w-]+$/.test(update.title)
      ? { ...update, name: update.title }
      : update;
  }

  isAside(messageId: string): boolean {
    return this.turn?.summaries.has(messageId) === true;
  }

  /** A session's rules come after those of any config file. New ones are appended, and so replace the earlier. */
  private async restrict(path: string, session: SessionInfo, agent: Agent | undefined): Promise<void> {
    const permission = rulesFor(this.launch, agent?.permission ?? []);
    const spell = (rules: Rule[]) => JSON.stringify(rules.map((rule) => [rule.permission, rule.pattern, rule.action]));
    const isInForce = (info: SessionInfo) =>
      spell(info.permission?.slice(-permission.length) ?? []) === spell(permission);
    if (isInForce(session) || isInForce(await this.server.call('PATCH', path, { permission }))) return;
    throw invalid("This version of opencode does not take the profile's permission rules. Run `opencode upgrade`");
  }

  /** Any other session is one that this one started with its task tool. */
  private take({ type, properties }: ServerEvent): void {
    const { turn } = this;
    if (!turn) return;
    // The server's own heartbeat names no session, and is no sign of life.
    if (properties.sessionID || type.startsWith('message.')) this.listener.event({ type: 'activity' });
    const isOwn = properties.sessionID === this.sessionId;
    if (type === 'message.part.updated' && properties.part.type === 'step-finish') {
      this.takeStep(properties.part, turn, isOwn);
    } else if (type === 'session.status' && properties.status.type === 'retry') {
      const failure = failureInsteadOfRetry(properties.status);
      if (failure) turn.abandon(failure);
    } else if (!isOwn) {
      if (type === 'permission.asked') this.answerForChild(properties.id);
    } else if (type === 'session.status') {
      turn.isIdle = properties.status.type === 'idle';
    } else if (type === 'message.updated' && properties.info.summary === true) {
      turn.summaries.add(properties.info.id);
    } else if (type === 'session.compacted') {
      this.listener.event({ type: 'compaction', trigger: 'auto', preTokens: this.tokens });
    } else if (type === 'session.error' && properties.error) {
      turn.failure = sessionFailure(properties.error) ?? turn.failure;
    }
  }

  private takeStep({ id, messageID, reason, cost, tokens }: ModelCall, turn: WatchedTurn, isOwn: boolean): void {
    if (turn.steps.has(id)) return;
    turn.steps.add(id);
    const input = tokens.input + tokens.cache.read + tokens.cache.write;
    const output = tokens.output + tokens.reasoning;
    const usage = { input_tokens: input, cached_input_tokens: tokens.cache.read, output_tokens: output };
    this.listener.event({ type: 'usage', usage: cost > 0 ? { ...usage, cost_usd: cost } : usage });
    if (!isOwn || turn.summaries.has(messageID)) return;
    turn.reasons.push(reason);
    if (input === 0) return;
    this.tokens = input + output;
    this.listener.event({ type: 'context', tokens: this.tokens, window: this.window });
  }

  /** Nobody else sees such a request, so the turn would wait for ever. */
  private answerForChild(id: string): void {
    const reply = this.launch.profile === 'auto' ? 'once' : 'reject';
    // This fails if the request is already gone.
    this.server.call('POST', `/permission/${encodeURIComponent(id)}/reply`, { reply }).catch(() => {});
  }
}
