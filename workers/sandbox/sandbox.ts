/** The sandbox of one run: for its CLI at the `workspace` level, and for the commands that Squad runs in its worktree. */

import { existsSync, statSync, writeFileSync } from 'node:fs';
import { dirname, extname, join, resolve } from 'node:path';
import type { Cli, PathRule, StatePath } from '../../adapters/common/adapter.ts';
import { type Home, isWithin, projectAround, userHome } from '../../engine/base/index.ts';
import type { RunOrder } from '../../engine/model/index.ts';
import { makeIfPossible } from './caches.ts';
import { writableExcept } from './path-rule.ts';
import { pnpmVariables } from './pnpm.ts';
import { explainRefusal } from './refusals.ts';
import { allowsWrite, resolvedPath, rulesOf } from './rules.ts';
import { type Confinement, confine } from './system.ts';

/** In Squad's home, these are what a subagent writes when it starts one of its own. */
const DELEGATION_FOLDERS = ['subagents', 'unconfirmed', 'spares'];

type Variables = Record<string, string>;

/** The part of an order that says where its work happens, and what it may write. */
type Workplace = Pick<RunOrder, 'worktree' | 'permissions'> & { launch: { cwd: string } };

export class Sandbox {
  /** Differs once a guarded file has been replaced from outside, which takes its guard away. */
  private readonly stamp: string;

  private constructor(
    private readonly home: Home,
    private readonly env: Variables,
    private readonly directory: string,
    readonly rules: PathRule[],
    private readonly isReadOnly: boolean,
  ) {
    this.stamp = this.currentStamp();
  }

  static async forCli(home: Home, order: RunOrder, cli: Cli, env: Variables, stateDir: string): Promise<Sandbox> {
    const own: StatePath[] = [
      { path: stateDir },
      ...(cli.statePaths?.({ ...env, HOME: userHome(env) }) ?? []),
      ...(order.permissions.mayDelegate ? DELEGATION_FOLDERS.map((name) => ({ path: home.path(name) })) : []),
    ];
    return Sandbox.make(home, order, env, true, own.flatMap(prepared));
  }

  static forCommands(home: Home, order: Workplace, env: Variables, mayChangeDirectory: boolean): Promise<Sandbox> {
    return Sandbox.make(home, order, env, mayChangeDirectory, []);
  }

  private static async make(home: Home, order: Workplace, env: Variables, mayChange: boolean, state: PathRule[]) {
    const { worktree, launch, permissions } = order;
    const directory = worktree?.path ?? projectAround(launch.cwd);
    const added = mayChange ? permissions.writable : [];
    // A folder that does not exist could not be made from inside.
    for (const path of added) if (!existsSync(path) && !extname(path)) makeIfPossible(path);
    const grant = { home, env, directory, mayChangeDirectory: mayChange, state, added };
    return new Sandbox(home, env, launch.cwd, await rulesOf({ ...grant, source: worktree?.source }), !mayChange);
  }

  /** The environment for what runs inside. */
  get variables(): Variables {
    return { ...this.env, ...pnpmVariables(this.env, this.directory) };
  }

  confine(): Promise<Confinement> {
    return confine(this.home, this.env, this.rules);
  }

  /** For a CLI that has to ask because no sandbox can run: an edit in its own directory needs no question. */
  readonly mayEdit = (path: string): boolean => {
    const full = resolvedPath(resolve(this.directory, path));
    return isWithin(full, resolvedPath(this.directory)) && !full.includes('/.git/') && allowsWrite(this.rules, full);
  };

  get isStale(): boolean {
    return this.stamp !== this.currentStamp();
  }

  explainRefusal(output: string, failedEdit?: string): string | undefined {
    const { home, directory: cwd, rules, isReadOnly } = this;
    return explainRefusal({ home, cwd, rules, isReadOnly, userHome: userHome(this.env) }, output, failedEdit);
  }

  private currentStamp(): string {
    // A file that is replaced twice may get its first number back.
    const stats = this.rules.map(({ path }) => statSync(path, { throwIfNoEntry: false }));
    return stats.map((each) => `${each?.ino} ${each?.isFile() && each.birthtimeMs}`).join();
  }
}

/** A CLI cannot make its own folders in a read-only home, so they are made for it. */
function prepared({ path, initially, isOptional, except = [] }: StatePath): PathRule[] {
  if (!existsSync(path) && !isOptional) {
    makeIfPossible(initially === undefined ? path : dirname(path));
    if (initially !== undefined) writeFileSync(path, initially, { mode: 0o600, flag: 'a' });
  }
  return writableExcept(path, except);
}

/** Why a subagent has to ask, and the one line that lets it work unasked. */
export function withoutSandboxNotice(home: Home, cli: string, lack: string): string {
  return `No sandbox can run here (${lack}), so commands wait for your answer. To run them unasked and unconfined, the user adds \`subagents: { ${cli}: { profile: full } }\` to ${join(home.root, 'config.yml')}.`;
}
