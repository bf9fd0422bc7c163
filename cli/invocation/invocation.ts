import { problemOf } from '../../engine/base/errors.ts';
import { type Environment, Home } from '../../engine/base/home.ts';
import type { Engine } from '../../engine/core/engine.ts';
import type { Caller } from '../../engine/model/caller.ts';
import type { Client } from '../../workers/client.ts';
import type { StackOptions } from '../../workers/stack/stack.ts';
import { confirm } from '../terminal/confirm.ts';
import { exitCodeOfRefusal } from '../terminal/exit-codes.ts';
import { Output } from '../terminal/output.ts';

export interface Connection extends Client {
  caller: Caller;
}

/** What one run of a command has to work with. */
export class Invocation {
  readonly env: Environment = process.env;
  readonly home = Home.of(process.env);
  readonly out: Output;
  private connection?: Promise<Connection>;

  constructor(json: boolean) {
    this.out = new Output(json, this.env);
  }

  /** Starts the stack if need be. The options count only the first time. */
  connect(options: Partial<StackOptions> = {}): Promise<Connection> {
    this.connection ??= import('../../workers/client.ts').then(async ({ openClient, processCaller }) => {
      const self = processCaller(this.home);
      const caller = { ...self, isPerson: !self.subagentId };
      return { ...(await openClient(this.home, { ...this.stackCaller(), ...options })), caller };
    });
    return this.connection;
  }

  /** How the stack speaks to the person while it starts. */
  stackCaller(): StackOptions {
    const canAsk = process.stdin.isTTY && process.stderr.isTTY && !this.out.json;
    return { env: this.env, notify: (text) => this.out.note(text), confirm: canAsk ? confirm : undefined };
  }

  async call<Args, Result>(operation: (engine: Engine, caller: Caller, args: Args) => Promise<Result>, args: Args) {
    const { engine, caller } = await this.connect();
    return operation(engine, caller, args);
  }

  /** Shows why the command was refused, and gives its exit code. */
  refuse(error: unknown): number {
    const problem = problemOf(error);
    this.out.result({ error: problem }, () => this.out.problem(problem));
    return exitCodeOfRefusal(problem.code);
  }

  async close(): Promise<void> {
    (await this.connection?.catch(() => undefined))?.close();
  }
}
