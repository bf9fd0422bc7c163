import { type AgentCapabilities, methods } from '@agentclientprotocol/sdk';
import type { Launch } from '../common/adapter.ts';
import { CliFailure } from '../common/failure.ts';
import type { AgentConnection } from './connection.ts';
import { AgentError, METHOD_NOT_FOUND } from './errors.ts';
import { applySettings, type Offer } from './settings.ts';
import type { SideChannel } from './side-channel.ts';

/** One ACP session: making or reopening it, always with the launch's settings applied afterwards. */
export class Session {
  id: string;
  model?: string;

  constructor(
    private readonly agent: AgentConnection,
    private readonly capabilities: AgentCapabilities,
    private launch: Launch,
    private readonly sideChannel?: SideChannel,
  ) {
    this.id = launch.nativeId ?? '';
  }

  get canReplay(): boolean {
    return this.capabilities.loadSession === true;
  }

  get takesImages(): boolean {
    return this.capabilities.promptCapabilities?.image === true;
  }

  async open(): Promise<void> {
    const offer = await (this.id ? this.reopen() : this.create());
    this.launch = { ...this.launch, ...(await this.sideChannel?.attach?.(this.id)) };
    await this.configure(offer);
  }

  /** Has the agent send the whole history again, as updates. False if it refuses. */
  async replay(): Promise<boolean> {
    let offer: Offer;
    try {
      offer = await this.agent.setUp(methods.agent.session.load, { ...this.params, sessionId: this.id });
    } catch (error) {
      if (error instanceof AgentError) return false;
      throw error;
    }
    await this.configure(offer);
    return true;
  }

  private async configure(offer: Offer): Promise<void> {
    this.model = await applySettings(this.agent, this.id, offer, this.launch);
  }

  private async create(): Promise<Offer> {
    const made = await this.agent.setUp<Offer & { sessionId: string }>(methods.agent.session.new, this.params);
    this.id = made.sessionId;
    return made;
  }

  private async reopen(): Promise<Offer> {
    const { resume, load } = methods.agent.session;
    const ways = [
      ...(this.capabilities.sessionCapabilities?.resume ? [resume] : []),
      ...(this.canReplay ? [load] : []),
    ];
    let reason = 'it supports neither session/resume nor session/load';
    for (const method of ways) {
      try {
        return await this.agent.setUp(method, { ...this.params, sessionId: this.id });
      } catch (error) {
        // Agents agree on no code for an unknown session, so any refusal without another cause counts as one.
        if (!(error instanceof AgentError) || !['transient', 'invalid'].includes(error.failure.kind)) throw error;
        reason = error.message;
        if (error.code !== METHOD_NOT_FOUND) break;
      }
    }
    const message = `${this.agent.traits.label} cannot reopen conversation ${this.id}: ${reason}`;
    throw new CliFailure({ kind: 'conversation_lost', message });
  }

  private get params(): object {
    const { cwd, mcpServers = [], instructions } = this.launch;
    const takesInstructions = instructions && this.capabilities.sessionCapabilities?.systemPrompt;
    return {
      cwd,
      mcpServers: mcpServers.map(({ env, ...server }) => ({
        ...server,
        env: Object.entries(env).map(([name, value]) => ({ name, value })),
      })),
      systemPrompt: takesInstructions ? { mode: 'append', content: [{ type: 'text', text: instructions }] } : undefined,
    };
  }
}
