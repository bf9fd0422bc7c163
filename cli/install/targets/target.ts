import type { Invocation } from '../../invocation/invocation.ts';

/** A change as data, so that a dry run shows exactly what a real one does. */
export type InstallStep =
  | { action: 'write'; path: string; content: string }
  /** A file of the user's, which may hold secrets: it is backed up, and only its `changes` are shown. */
  | { action: 'edit'; path: string; content: string; changes: string[] }
  /** With `backUp`, a copy stays. With `directory`, that goes too if it is left empty. */
  | { action: 'remove'; path: string; backUp?: boolean; directory?: boolean }
  /** An `optional` command may fail. */
  | { action: 'run'; command: string[]; optional?: boolean };

export interface InstallPlan {
  steps: InstallStep[];
  /** Said once the steps are done. */
  outcome: string[];
  /** Set where Squad was not installed before: the files that `uninstall` may change although no step does. */
  firstFound?: string[];
}

export interface InstallOptions {
  /** Lets the main agent call Squad's tools without asking. */
  approve?: boolean;
  /** Claude Code's hooks: adds them to an installation, and limits a removal to them. */
  hooks?: boolean;
  /** How long the main agent lets one tool call take. */
  timeoutMs?: number;
}

/** Something that Squad can be installed into. Planning changes nothing. */
export interface Target {
  name: string;
  /** Runs before a real installation. */
  prepare?(invocation: Invocation): Promise<unknown>;
  install(invocation: Invocation, options: InstallOptions): InstallPlan;
  uninstall(invocation: Invocation, options: InstallOptions): InstallPlan;
}
