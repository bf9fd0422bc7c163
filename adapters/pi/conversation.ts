import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Conversation, Image, Launch, Listener, Prompt, TurnResult } from '../common/adapter.ts';
import { CliFailure, type Failure, failureOf, invalid } from '../common/failure.ts';
import { valueAt } from '../common/settings.ts';
import { answeredInTime } from '../process/requests.ts';
import { argumentsFor } from './arguments.ts';
import { Channel } from './channel.ts';
import { CANCELLED, Dialogs, isDialog } from './dialogs.ts';
import { EventTranslator } from './events.ts';
import { LastPrompt } from './last-prompt.ts';
import { LOADED_STATUS, type Message, type Response, type State, type UiRequest } from './protocol.ts';
import { settingsOf } from './settings.ts';
import { PiTurn } from './turn.ts';

export class PiConversation implements Conversation {
  readonly nativeId: string;
  readonly exited: Promise<unknown>;
  private readonly channel: Channel;
  private readonly dialogs: Dialogs;
  private state!: State;
  private lastPrompt!: LastPrompt;
  private hasExtension = false;
  private current?: PiTurn;
  private death?: Failure;

  constructor(
    private readonly launch: Launch,
    private readonly listener: Listener,
  ) {
    this.nativeId = launch.nativeId ?? randomUUID();
    this.dialogs = new Dialogs(launch, listener);
    this.channel = new Channel(launch, argumentsFor(launch, this.nativeId), (message) => this.receive(message));
    this.exited = this.channel.process.failure().then((failure) => {
      this.death = failure;
      this.running?.fail(failure);
    });
  }

  private get running(): PiTurn | undefined {
    return this.current?.isOver ? undefined : this.current;
  }

  async initialize(): Promise<void> {
    try {
      this.state = await answeredInTime('pi', this.channel.command<State>('get_state'));
      this.checkStart();
      this.lastPrompt = new LastPrompt(this.launch.stateDir, this.state.sessionFile);
    } catch (error) {
      await this.close();
      throw new CliFailure(failureOf(error));
    }
  }

  async turn({ id, text, images }: Prompt): Promise<TurnResult> {
    if (this.death) return { end: 'failed', failure: this.death };
    try {
      this.lastPrompt.note(id);
    } catch (error) {
      return { end: 'failed', failure: failureOf(error) };
    }
    const { model, thinkingLevel } = this.state;
    const { effort = thinkingLevel } = this.launch;
    if (effort !== thinkingLevel) {
      this.listener.event({
        type: 'notice',
        text: `${model?.id} has no effort ${effort}, so pi uses ${thinkingLevel}.`,
      });
    }
    const events = new EventTranslator((event) => this.listener.event(event), model?.contextWindow);
    const turn = new PiTurn(events, () => void this.interrupt());
    this.current = turn;
    void this.send(turn, text, images);
    return turn.result;
  }

  async whyNoImages(): Promise<string | undefined> {
    const { model } = this.state;
    if (model?.input?.includes('image') === false) return `its model ${model.id} is set up for text alone`;
    const settings = settingsOf(this.launch).map((one) => valueAt(one, 'images', 'blockImages'));
    return settings.findLast((value) => value !== undefined) ? 'its settings have images.blockImages' : undefined;
  }

  hasSaved({ id }: Prompt): Promise<boolean | undefined> {
    return this.lastPrompt.isSaved(id);
  }

  async steer(text: string, images?: Image[]): Promise<boolean> {
    const turn = this.running;
    if (!turn || turn.isStopping) return false;
    const isDelivered = turn.steers.add(text.trim());
    void this.send(turn, text, images).then((isQueued) => isQueued || turn.steers.refuse(text.trim()));
    return isDelivered;
  }

  async interrupt(): Promise<void> {
    const turn = this.running;
    if (!turn) return;
    turn.isStopping = true;
    // A steer left in the queue would join the next turn. If these fail the process has ended, and the turn with it.
    const stopped = Promise.allSettled([this.channel.command('clear_queue'), this.channel.command('abort')]);
    for (const id of turn.openDialogs) this.channel.answer(id, CANCELLED);
    turn.openDialogs.clear();
    await stopped;
  }

  close(): Promise<void> {
    return this.channel.process.stop();
  }

  private checkStart(): void {
    // Given an id that it does not have in this directory, pi starts a blank session under it.
    if (this.launch.nativeId && !existsSync(this.state.sessionFile)) {
      const message = `pi has no session ${this.nativeId} in ${this.launch.cwd}`;
      throw new CliFailure({ kind: 'conversation_lost', message });
    }
    if (this.hasExtension) return;
    const message = `pi did not load Squad's extension, which enforces the profile. ${this.channel.process.stderr}`;
    throw invalid(message);
  }

  private async send(turn: PiTurn, text: string, attached?: Image[]): Promise<boolean> {
    turn.unacknowledged++;
    // The space keeps pi from taking it for a command, a skill or a template.
    const message = text.startsWith('/') ? ` ${text}` : text;
    const images = attached?.map(({ mediaType, base64 }) => ({ type: 'image', mimeType: mediaType, data: base64 }));
    return this.channel.command<Response['data']>('prompt', { message, images, streamingBehavior: 'steer' }).then(
      (data) => data?.disposition !== 'handled',
      () => false,
    );
  }

  private receive(message: Message): void {
    if (message.type === 'extension_ui_request') {
      this.hasExtension ||= message.statusKey === LOADED_STATUS;
      if (isDialog(message)) void this.answer(message);
    }
    // An extension may start a run between turns, whose work would belong to no job.
    if (message.type === 'agent_start' && this.current?.isOver) void this.channel.command('abort').catch(() => {});
    this.running?.take(message);
  }

  private async answer(request: UiRequest): Promise<void> {
    const turn = this.running;
    if (!turn || turn.isStopping) return this.channel.answer(request.id, CANCELLED);
    turn.openDialogs.add(request.id);
    const answer = await this.dialogs.answer(request).catch(() => CANCELLED);
    if (turn.openDialogs.delete(request.id)) this.channel.answer(request.id, answer);
  }
}
