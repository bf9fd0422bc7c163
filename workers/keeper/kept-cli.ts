import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { findCli } from '../../adapters/catalog.ts';
import type { Cli, Conversation, Launch, Listener, Place } from '../../adapters/common/adapter.ts';
import { isUnknownFlag } from '../../adapters/common/classify.ts';
import { CliFailure, failureOf } from '../../adapters/common/failure.ts';
import { versionOf } from '../../adapters/process/cli-process.ts';
import { within } from '../../adapters/process/within.ts';
import type { Home } from '../../engine/base/index.ts';
import { distrustOf, fingerprintOf, readCliEnvironment, readKept, variablesFor } from '../../engine/config/index.ts';
import type { RunOrder } from '../../engine/model/index.ts';
import { pointedAtWorktree } from '../commands/worktree-environment.ts';
import { endTree, findTree, TREE_VARIABLE } from '../processes/tree.ts';
import { Sandbox, withoutSandboxNotice } from '../sandbox/sandbox.ts';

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
  /** The limits of the `workspace` level that it was last started under. */
  sandbox?: Sandbox;
  /** That it has to ask, because no sandbox can run. Each of its turns says so. */
  private sandboxNotice?: string;
  /** What it was started without. Its first turn says so. */
  private trustNotice?: string;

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

  /** What the turn that has just opened it must tell the caller. */
  takeNotices(): string[] {
    const notices = [this.sandboxNotice, this.trustNotice].filter((notice) => notice !== undefined);
    this.trustNotice = undefined;
    return notices;
  }

  /** The warm conversation, or a new process on the stored one. */
  async open(order: RunOrder, signal: AbortSignal): Promise<Opened> {
    // A spare may be taken while its CLI is still starting.
    if (this.opening) await this.opening;
    if (this.live && (this.live.identity !== this.identityOf(order) || this.sandbox?.isStale)) void this.end();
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

  /** A live CLI serves only an order that would have started it the same way, whoever it was started for. */
  private identityOf({ generation, cli: name, definition, launch, permissions }: RunOrder): string {
    const [cli, kept] = [findCli(name, definition), readKept(this.home, this.subagentId)];
    const env = kept ? variablesFor(kept, name) : {};
    const distrust = cli && distrustOf(this.home, cli, { command: cli.command, cwd: launch.cwd, env });
    const surroundings = [permissions, fingerprintOf(env), distrust];
    return JSON.stringify([generation, name, definition, surroundings, { ...launch, nativeId: undefined }]);
  }

  private async start(order: RunOrder, signal: AbortSignal): Promise<Opened> {
    const identity = this.identityOf(order);
    let replaced = false;
    const conversation = await this.launch(order, order.launch.nativeId).catch((error) => {
      if (signal.aborted || !order.replaceable || failureOf(error).kind !== 'conversation_lost') throw error;
      replaced = true;
      return this.launch(order, undefined);
    });
    this.live = { conversation, identity };
    void conversation.exited.then(async () => {
      if (this.live?.conversation !== conversation) return;
      await this.end();
      this.onExit();
    });
    return { conversation, replaced };
  }

  private async launch(order: RunOrder, nativeId: string | undefined): Promise<Conversation> {
    const { cli: name, definition, launch, variables } = order;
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
    const inherited = order.worktree ? pointedAtWorktree(captured, order.worktree, 'cli') : captured;
    const env = { ...inherited, ...variables, SQUAD_HOME: this.home.root, [TREE_VARIABLE]: this.marker };
    this.env = env;
    const distrust = distrustOf(this.home, cli, { command: cli.command, cwd: launch.cwd, env });
    if (distrust && cli.needsTrust)
      throw new CliFailure({ kind: 'invalid', message: distrust.notice, hint: 'Only the user can trust it.' });
    this.trustNotice = distrust?.notice;
    const place = {
      ...launch,
      untrusted: distrust?.directories,
      nativeId,
      command: cli.command,
      env,
      stateDir,
      ...(await this.confine(order, cli, stateDir)),
    };
    return (await cli.load()).open(place, this.listener).catch((error) => failWithVersion(error, place));
  }

  /** What the order's profile comes to on this machine. */
  private async confine(order: RunOrder, cli: Cli, stateDir: string): Promise<Partial<Launch>> {
    const { profile: name } = order.launch;
    const { runsAs = name, withoutSandbox } = cli.profiles[name] ?? {};
    this.sandboxNotice = undefined;
    this.sandbox = undefined;
    if (order.permissions.level !== 'workspace') return { profile: runsAs };
    const sandbox = await Sandbox.forCli(this.home, order, cli, this.env, stateDir);
    this.sandbox = sandbox;
    const confined = { profile: runsAs, rules: sandbox.rules, env: sandbox.variables };
    if (!withoutSandbox) return confined;
    const confinement = await sandbox.confine();
    if ('wrapper' in confinement) return { ...confined, wrapper: confinement.wrapper };
    if (withoutSandbox !== name) this.sandboxNotice = withoutSandboxNotice(this.home, cli.name, confinement.lack);
    return { profile: withoutSandbox, mayEdit: sandbox.mayEdit };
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

/** A flag that is refused means another release than the adapter knows, so the error says which. */
async function failWithVersion(error: unknown, place: Place): Promise<never> {
  const failure = failureOf(error);
  const version = isUnknownFlag(failure) && (await versionOf(place).catch(() => undefined));
  throw version ? new CliFailure({ ...failure, message: `at version ${version}, ${failure.message}` }) : error;
}
