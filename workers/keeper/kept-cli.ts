import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversation, Listener, Place } from '../../adapters/adapter.ts';
import { findCli } from '../../adapters/catalog.ts';
import { isUnknownFlag } from '../../adapters/classify.ts';
import { CliFailure, failureOf } from '../../adapters/failure.ts';
import { versionOf } from '../../adapters/process/cli-process.ts';
import { within } from '../../adapters/process/within.ts';
import type { RunOrder } from '../../engine/attempts/run.ts';
import type { Home } from '../../engine/home.ts';
import { readCliEnvironment } from '../../engine/subagents/environment.ts';
import { endTree, findTree, TREE_VARIABLE } from '../processes/tree.ts';

/** A CLI that takes longer than this to obey an interrupt is killed. */
const INTERRUPT_GRACE_MS = 1500;

export interface Opened {
  conversation: Conversation;
  /** The CLI did not have the conversation that was asked for, and this is a new one. */
  replaced: boolean;
}

/** The one live CLI of a subagent, with everything that it starts. */
export class KeptCli {
  private live?: { conversation: Conversation; identity: string };
  private opening?: Promise<unknown>;
  private ending?: Promise<void>;
  /** What it was last started with. */
  env: Record<string, string> = {};
  /** False once it has let a wait for its context size pass, until it next tells one. */
  tellsSize = true;

  constructor(
    private readonly home: Home,
    private readonly subagentId: string,
    private readonly marker: string,
    private readonly listener: Listener,
    private readonly onExit: () => void,
  ) {}

  get conversation(): Conversation | undefined {
    return this.live?.conversation;
  }

  /** The warm conversation, or a new process on the stored one. */
  async open(order: RunOrder, signal: AbortSignal): Promise<Opened> {
    // A spare may be taken while its CLI is still starting.
    if (this.opening) await this.opening;
    if (this.live && this.live.identity !== identityOf(order)) void this.end();
    await this.ending;
    signal.throwIfAborted();
    if (this.live) return { conversation: this.live.conversation, replaced: false };
    const opening = this.start(order, signal);
    this.opening = opening.catch(() => {});
    return opening;
  }

  /** Returns once the CLI and its descendants are gone. */
  end({ interrupt = false } = {}): Promise<void> {
    this.ending ??= this.stop(interrupt).finally(() => {
      this.ending = undefined;
    });
    return this.ending;
  }

  private async start(order: RunOrder, signal: AbortSignal): Promise<Opened> {
    let replaced = false;
    const conversation = await this.launch(order, order.launch.nativeId).catch((error) => {
      if (signal.aborted || !order.replaceable || failureOf(error).kind !== 'conversation_lost') throw error;
      replaced = true;
      return this.launch(order, undefined);
    });
    this.live = { conversation, identity: identityOf(order) };
    void conversation.exited.then(async () => {
      if (this.live?.conversation !== conversation) return;
      await this.end();
      this.onExit();
    });
    return { conversation, replaced };
  }

  private async launch(
    { cli: name, definition, launch, variables }: RunOrder,
    nativeId: string | undefined,
  ): Promise<Conversation> {
    const cli = findCli(name, definition);
    if (!cli) throw new CliFailure({ kind: 'missing', message: `this host's Squad has no adapter for ${name}` });
    const captured = readCliEnvironment(this.home, this.subagentId, cli);
    if (!captured)
      throw new CliFailure({
        kind: 'missing',
        message: 'this host has no environment to run it in; run `squad up` here',
      });
    const stateDir = join(this.home.subagentDirectory(this.subagentId), 'cli');
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    const env = { ...captured, ...variables, SQUAD_HOME: this.home.root, [TREE_VARIABLE]: this.marker };
    this.env = env;
    const place = { ...launch, nativeId, command: cli.command, env, stateDir };
    return (await cli.load()).open(place, this.listener).catch((error) => failWithVersion(error, place));
  }

  private async stop(interrupt: boolean): Promise<void> {
    // Killing a CLI that is still starting is what makes its `open` return.
    const opened = this.opening?.then(() => true);
    while (opened && !(await within(50, opened))) await endTree(this.marker);
    const conversation = this.live?.conversation;
    this.live = undefined;
    // Listed first: once the CLI is gone, a child that dropped the marker can no longer be traced to it.
    const tree = findTree(this.marker);
    if (conversation && interrupt)
      await within(
        INTERRUPT_GRACE_MS,
        conversation.interrupt().catch(() => {}),
      );
    await conversation?.close().catch(() => {});
    await endTree(this.marker, tree);
  }
}

/** A live CLI serves only an order that would have started it the same way, whoever it was started for. */
function identityOf({ generation, cli, definition, launch }: RunOrder): string {
  return JSON.stringify([generation, cli, definition, { ...launch, nativeId: undefined }]);
}

/** A flag that is refused means another release than the adapter knows, so the error says which. */
async function failWithVersion(error: unknown, place: Place): Promise<never> {
  const failure = failureOf(error);
  const version = isUnknownFlag(failure) && (await versionOf(place).catch(() => undefined));
  throw version ? new CliFailure({ ...failure, message: `at version ${version}, ${failure.message}` }) : error;
}
