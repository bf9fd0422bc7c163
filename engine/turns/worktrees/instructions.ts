import type { Worktree } from '../../model/index.ts';

/** Tells a subagent to stay in its worktree. A task often names paths in the user's checkout, which would lead out. */
export function worktreeInstructions({ path, repository }: Worktree): string {
  return `You work in ${path}, a git worktree that is your own copy of ${repository}. Where a request names a path below ${repository}, use the same path below your copy. Change nothing in ${repository} itself. Squad saves your changes, so you need not commit them. It cannot carry a change inside a submodule.`;
}
