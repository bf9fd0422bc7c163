import { processCaller } from '../../client/caller.ts';
import type { Squad } from '../../client/index.ts';
import { LocalClient } from '../../client/local.ts';
import { COMMAND_WORDING } from '../../client/wording.ts';
import { type Environment, Home, inWords, problemOf } from '../../engine/base/index.ts';
import type { Caller } from '../../engine/model/index.ts';
import type { StackOptions } from '../../workers/stack/stack.ts';
import { confirm } from '../terminal/confirm.ts';
import { exitCodeOfRefusal } from '../terminal/exit-codes.ts';
import { Output } from '../terminal/output.ts';

/** What one run of a command has to work with. */
export class Invocation {
  readonly env: Environment = process.env;
  readonly home = Home.of(process.env);
  readonly out: Output;
  private client?: LocalClient;
  private asCaller?: Squad;

  constructor(json: boolean) {
    this.out = new Output(json, this.env);
  }

  /** Whoever typed the command. */
  get caller(): Caller {
    const self = processCaller(this.home);
    return { ...self, isPerson: !self.subagentId };
  }

  /** The operations, as this command's caller. The first call starts the stack if need be. */
  get squad(): Squad {
    this.asCaller ??= this.squadWith({});
    return this.asCaller;
  }

  /** The same for a caller that differs, such as one that may wait only so long. */
  squadWith(differences: Partial<Caller>): Squad {
    return this.local().as({ caller: { ...this.caller, ...differences }, wording: COMMAND_WORDING });
  }

  /** The client itself. The options count only the first time. */
  local(options: Partial<StackOptions & { reconnects: boolean }> = {}): LocalClient {
    this.client ??= new LocalClient(this.home, { ...this.stackCaller(), ...options });
    return this.client;
  }

  /** How the stack speaks to the person while it starts. */
  stackCaller(): StackOptions {
    const canAsk = process.stdin.isTTY && process.stderr.isTTY && !this.out.json;
    return { env: this.env, notify: (text) => this.out.note(text), confirm: canAsk ? confirm : undefined };
  }

  /** Shows why the command was refused, and gives its exit code. */
  refuse(error: unknown): number {
    const problem = inWords(problemOf(error), COMMAND_WORDING);
    this.out.result({ error: problem }, () => this.out.problem(problem));
    return exitCodeOfRefusal(problem.code);
  }

  async close(): Promise<void> {
    await this.client?.close();
  }
}
