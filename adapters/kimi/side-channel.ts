import { relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { LONGEST_RETRY_WAIT_MS, type SideChannel, type TurnControls } from '../acp/side-channel.ts';
import type { Launch, Listener } from '../common/adapter.ts';
import { classify } from '../common/classify.ts';
import { cutOff, type Failure, invalid, ofProvider, stopped, withWait } from '../common/failure.ts';
import { FOLLOW_UP_MS } from '../common/running-turn.ts';
import { pollUntil } from '../process/poll.ts';
import { Background } from './background.ts';
import { turnFailure } from './errors.ts';
import { compactionEvent, withArguments } from './updates.ts';
import { kimiHome, MAIN_AGENT, Wire, type WireRecord } from './wire.ts';

const PLAN_FILE = /^sessions\/[^/]+\/[^/]+\/agents\/[^/]+\/plans\/[^/]+\.md$/;
const POLL_MS = 250;
const RECORD_WAIT_MS = 5000;

interface WatchedTurn {
  controls: TurnControls;
  background: Background;
  timer: NodeJS.Timeout;
  id?: number;
  hasEnded?: boolean;
  hasSize?: boolean;
  /** Whether the token limit ended the main agent's latest response. */
  isCutOff?: boolean;
  hookReason?: string;
  failure?: Failure;
  /** By tool call id, what each permission request was about. */
  requests: Map<string, { command?: string; path?: string }>;
}

/** Over ACP a failed turn looks like a finished one, and no turn has usage. Both are in Kimi's record on disk. */
export class KimiSideChannel implements SideChannel {
  private wire!: Wire;
  private turn?: WatchedTurn;

  constructor(
    private readonly launch: Launch,
    private readonly listener: Listener,
  ) {}

  async attach(sessionId: string) {
    const wire = await Wire.find(this.launch, sessionId, (record) => this.take(record));
    if (!wire) {
      throw invalid(
        `Kimi Code's record of ${sessionId} was not found, so a failed turn would pass for a finished one. Set KIMI_CODE_HOME to where Kimi keeps its sessions`,
      );
    }
    this.wire = wire;
    if (this.launch.profile === 'readonly') await this.refuseLastingGrants();
    return {};
  }

  begin(controls: TurnControls): void {
    const timer = setInterval(() => this.wire.catchUp(), POLL_MS).unref();
    this.turn = { controls, background: new Background(), requests: new Map(), timer };
  }

  async end(isAlive: boolean): Promise<Failure | undefined> {
    const { turn } = this;
    if (!turn) return undefined;
    // Both the last record and the size come after the result.
    await this.readUntil(() => Boolean(turn.hasEnded && turn.hasSize), isAlive ? RECORD_WAIT_MS : 0);
    if (isAlive && turn.background.wasUsed) await this.awaitBackground(turn);
    clearInterval(turn.timer);
    this.turn = undefined;
    if (!isAlive || turn.hasEnded) return turn.failure;
    return { kind: 'transient', message: 'Kimi Code ended the turn without a record of how it went' };
  }

  correct(update: SessionUpdate): SessionUpdate | undefined {
    if (update.sessionUpdate === 'usage_update' && this.turn) this.turn.hasSize = true;
    const event = compactionEvent(update);
    if (!event) return withArguments(update);
    this.listener.event(event);
    return undefined;
  }

  /** The calls of Kimi's own subagents are never announced. */
  async lookUp(toolCallId: string): Promise<ToolCallUpdate | undefined> {
    const find = () => this.turn?.requests.get(toolCallId.replace(/^\d+:/, ''));
    await this.readUntil(() => find() !== undefined, RECORD_WAIT_MS);
    const { command, path } = find() ?? {};
    if (command) return { toolCallId, kind: 'execute', rawInput: { command } };
    return path ? { toolCallId, rawInput: { path } } : undefined;
  }

  async countSaved(text: string): Promise<number> {
    let count = 0;
    await this.wire.all('context.append_message', ({ message }) => {
      if (message.role === 'user' && message.content.some((part) => part.text === text)) count += 1;
    });
    return count;
  }

  owns(path: string): boolean {
    return PLAN_FILE.test(relative(kimiHome(this.launch), path));
  }

  /** ACP cannot cancel this work, so a turn that is stopped or has failed ends it with Kimi's process. */
  private async awaitBackground(turn: WatchedTurn): Promise<void> {
    const { background, controls } = turn;
    while (!turn.failure && !controls.isStopped()) {
      await this.wire.catchUp();
      if (!turn.failure && !background.isBusy && performance.now() - background.changedAt > FOLLOW_UP_MS) return;
      await sleep(POLL_MS);
    }
    turn.failure ??= { kind: 'transient', message: 'Kimi Code ended before its work in the background did' };
    await controls.endAgent();
  }

  private readUntil(isDone: () => boolean, ms: number): Promise<boolean> {
    return pollUntil(() => this.wire.catchUp().then(isDone), ms);
  }

  private async refuseLastingGrants(): Promise<void> {
    let hasGrant = false;
    await this.wire.all('permission.record_approval_result', ({ result }) => {
      hasGrant ||= result.scope === 'session';
    });
    if (hasGrant) {
      throw invalid(
        'This Kimi Code conversation keeps an earlier "always allow", so it cannot be read-only. Start a new one',
      );
    }
  }

  private take(record: WireRecord): void {
    const { turn } = this;
    if (record.type === 'usage.record') {
      const { inputOther, inputCacheRead: cached, inputCacheCreation, output } = record.usage;
      const input = inputOther + cached + inputCacheCreation;
      this.listener.event({
        type: 'usage',
        usage: { input_tokens: input, cached_input_tokens: cached, output_tokens: output },
      });
    }
    if (!turn) return;
    this.listener.event({ type: 'activity' });
    if (record.type === 'interaction.request' && record.toolCallId) {
      turn.requests.set(record.toolCallId, record.request.display ?? {});
    } else if (record.type === 'turn.step.retrying' && record.delayMs > LONGEST_RETRY_WAIT_MS) {
      const failure = classify(record.errorMessage, record.statusCode);
      turn.controls.abandon(ofProvider(withWait(failure, record.delayMs)));
    } else if (record.agentId === MAIN_AGENT) this.takeMain(record, turn);
  }

  private takeMain(record: WireRecord, turn: WatchedTurn): void {
    const { background, controls } = turn;
    if (record.type === 'turn.prompt' && record.origin?.kind === 'user') {
      turn.id = record.turnId;
      turn.hasEnded = false;
    } else if (record.type === 'turn.prompt' && turn.hasEnded) controls.keepAnswer();
    else if (record.type === 'turn.ended' && [turn.id, background.turnId].includes(record.turnId)) {
      turn.hasEnded ||= record.turnId === turn.id;
      turn.failure ??= turnFailure(record) ?? (turn.isCutOff ? cutOff() : undefined);
    } else if (record.type === 'context.append_loop_event' && record.event.type === 'step.end') {
      turn.isCutOff = record.event.finishReason === 'max_tokens';
    } else if (record.type === 'context.append_message' && record.message.origin?.blocked) {
      turn.hookReason = record.message.content[0]?.text?.replace(/<\/?hook_result[^>]*>/g, '');
    } else if (record.type === 'prompt.completed' && record.reason === 'blocked') {
      // Such a prompt starts no turn, so no other record and no size will follow.
      turn.hasEnded = true;
      turn.hasSize = true;
      turn.failure ??= stopped('a hook blocked the prompt', turn.hookReason);
    }
    background.take(record);
    const update = background.updateFor(record);
    if (update) controls.show(update);
  }
}
