/** Holds checks and setup to the level of its subagent, since they run the code that it wrote. */

import { once } from 'node:events';
import { narrowest } from '../../adapters/catalog.ts';
import type { Listener } from '../../adapters/common/adapter.ts';
import type { Home } from '../../engine/base/index.ts';
import type { RunEvent, RunOrder } from '../../engine/model/index.ts';
import { Sandbox, withoutSandboxNotice } from '../sandbox/sandbox.ts';

/** How Squad's own work for a subagent reaches its job. */
export interface Reporter extends Pick<Listener, 'ask'> {
  emit(event: RunEvent): void;
}

const OPTIONS = [
  { id: 'allow', label: 'Allow once' },
  { id: 'deny', label: 'Deny' },
];

export class CommandGate {
  private readonly allowed = new Set<string>();

  constructor(
    private readonly home: Home,
    private readonly order: RunOrder,
    private readonly reporter: Reporter,
    private readonly signal: AbortSignal,
  ) {}

  /** Gives the sandbox that a command is to run in. It asks first where it must, and throws if the answer is no. */
  async admit(
    command: string,
    purpose: 'check' | 'setup',
    env: Record<string, string>,
  ): Promise<{ wrapper: string[]; sandbox?: Sandbox }> {
    const { home, order } = this;
    const isUnread = purpose === 'check' && (order.chore ?? order.checks)?.isUnread;
    const { level: own, ceiling } = order.permissions;
    // A flag grants its level to the commands that its user wrote, and not to those of a later tool call.
    const level = isUnread ? narrowest(own, ceiling) : own;
    if (level === 'full') return { wrapper: [] };
    // The setup is part of making the worktree, which a read-only subagent needs as much as any.
    const sandbox = await Sandbox.forCommands(home, order, env, level !== 'readonly' || purpose === 'setup');
    const confinement = await sandbox.confine();
    if ('lack' in confinement) {
      this.reporter.emit({ type: 'notice', text: withoutSandboxNotice(home, order.cli, confinement.lack) });
      await this.askFor(command, purpose);
      return { wrapper: [] };
    }
    if (level === 'prompt' && isUnread) await this.askFor(command, purpose);
    return { wrapper: confinement.wrapper, sandbox };
  }

  /** One question covers all the checks of a job, so that a person is needed once for them. */
  private async askFor(command: string, purpose: 'check' | 'setup'): Promise<void> {
    if (this.allowed.has(command)) return;
    const planned = this.order.chore ?? this.order.checks;
    const checks = [...(planned?.commands ?? []), ...(planned?.type === 'integrate' ? planned.ownCommands : [])];
    const commands = purpose === 'setup' ? [command] : [...new Set(checks)];
    const what = purpose === 'setup' ? "the worktree's setup" : "the task's checks";
    const question = `Allow ${what}\n\n${commands.join('\n')}`;
    const asked = this.reporter.ask([{ kind: 'permission', question, options: OPTIONS }]);
    // A run that is stopped leaves its question unanswered.
    this.signal.throwIfAborted();
    const answers = await Promise.race([asked, once(this.signal, 'abort').then(() => [])]);
    this.signal.throwIfAborted();
    if (answers[0]?.selected !== 'allow') throw new Error(`permission to run ${what} was denied`);
    for (const each of commands) this.allowed.add(each);
  }
}
