/** The server's one connection to the stack, and who it calls as. */
import { within } from '../adapters/process/within.ts';
import { processCaller } from '../client/caller.ts';
import type { Squad } from '../client/index.ts';
import { LocalClient } from '../client/local.ts';
import { Home, SquadError, textInWords } from '../engine/base/index.ts';
import type { Caller } from '../engine/model/index.ts';
import { runningStack } from '../workers/stack/stack.ts';
import type { Host } from './host.ts';
import { hasUser, isReadOnlyMainAgent, mainAgent } from './main-agents.ts';
import { TOOL_WORDING } from './wording.ts';

export class Link {
  private readonly home = Home.of(process.env);
  /** The client starts the stack only for a call, so an idle MCP server leaves it down after `squad down`. */
  private readonly client = new LocalClient(this.home, {
    env: process.env,
    notify: (text) => console.error(textInWords(text, TOOL_WORDING)),
    reconnects: true,
  });
  private process?: Caller;
  /** The host declined the latest forms by itself, so its user cannot be reached through it. */
  isUserCutOff = false;
  private hasStopped = false;
  private stack?: unknown;

  /** Connects, and starts the stack if need be. */
  async open(timeoutMs: number): Promise<void> {
    const stack = await within(timeoutMs, this.client.stack());
    if (!stack)
      throw new SquadError(
        'store_unavailable',
        'Squad is still starting; the first time, it may have to fetch Redis. This call did nothing.',
        'Make the same call again.',
      );
    if (stack === this.stack) return;
    [this.stack, this.hasStopped] = [stack, false];
    void stack.stopped.then(() => {
      this.hasStopped ||= stack === this.stack;
    });
  }

  /** Whether the stack was stopped while this server was connected, and nobody has started it since. */
  async isStopped(): Promise<boolean> {
    return this.hasStopped && !(await runningStack(this.home));
  }

  /** Whether this server runs inside one of Squad's subagents. */
  get isSubagent(): boolean {
    return this.self.subagentId !== undefined;
  }

  /** Whether the host's user may be asked for a permission. Nobody sits at a subagent, and a read-only mode grants none. */
  mayAsk(host: Host): boolean {
    return host.showsForms && !this.isSubagent && !isReadOnlyMainAgent(host.name, host.meta);
  }

  /** Whether a form is sure to reach a person. Then only that person grants a permission, and never the model. */
  reachesUser(host: Host): boolean {
    return this.mayAsk(host) && hasUser(host) && !this.isUserCutOff;
  }

  /** Squad for the host's model. `waiting` is copied with its getters, since the time that is left changes. */
  asModel(host: Host, waiting: Partial<Caller> = {}): Squad {
    const caller = { ...this.callerFor(host), leavesPermissionsToUser: this.reachesUser(host) };
    return this.as(Object.defineProperties(caller, Object.getOwnPropertyDescriptors(waiting)));
  }

  /** Squad for what the host's user has said in a form. */
  asUser(host: Host): Squad {
    return this.as(this.callerFor(host));
  }

  /** Squad for looking on, which shows nobody anything. */
  asOnlooker(): Squad {
    return this.as(this.self);
  }

  private as(caller: Caller): Squad {
    return this.client.as({ caller, wording: TOOL_WORDING });
  }

  private callerFor({ name, meta }: Host): Caller {
    return {
      ...this.self,
      agent: mainAgent(name, process.env, meta),
      // A subagent is bound by its own level, which its CLI need not know.
      isReadOnly: !this.isSubagent && isReadOnlyMainAgent(name, meta),
    };
  }

  private get self(): Caller {
    this.process ??= processCaller(this.home);
    return this.process;
  }
}
