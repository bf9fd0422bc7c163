import type { GitPlace, GitPorts } from '../engine/model/index.ts';
import { applyWork } from './apply/apply.ts';
import { changesBetween } from './git/diff.ts';
import { Git } from './git/git.ts';
import { forgetCommits, freeBranch, keepCommit, placeBranch, removeBranch } from './results/branch.ts';
import { openDraft } from './results/draft.ts';
import { rewrite, soundTip } from './results/rewrite.ts';
import { bridgeToCheckout } from './worktrees/merge.ts';
import { lookAtWork, takeWork } from './worktrees/present-work.ts';
import { snapshot } from './worktrees/start.ts';

const gitAt = ({ repository, env }: GitPlace) => new Git(repository, env);

export const gitPorts: GitPorts = {
  snapshot: (cwd, env, copy, base) => snapshot(new Git(cwd, env), copy, base),
  ignores: async (site, path) => (await gitAt(site).run(['check-ignore', '--quiet', '--', path])).ok,
  diff: (site, from, to, maxChars) => changesBetween(gitAt(site), from, to, maxChars),
  apply: (home, site, work, syncStep, wording) => applyWork(home, gitAt(site), work, syncStep, wording),
  lookAtWork,
  takeWork,
  prepareSync: (site, worktree, head, now) => bridgeToCheckout(gitAt(site), worktree, head, now),
  freeBranch: (site, branch, commit) => freeBranch(gitAt(site), branch, commit),
  placeResult: (site, result) => placeBranch(gitAt(site), result),
  resultTip: (site, result) => soundTip(gitAt(site), result),
  rewriteResult: (site, result, change) => rewrite(gitAt(site), result, change),
  removeResult: (site, branch, tip) => removeBranch(gitAt(site), branch, tip),
  keepCommit: (site, owner, commit) => keepCommit(gitAt(site), owner, commit),
  forgetCommits: (site, owner) => forgetCommits(gitAt(site), owner),
  openDraft,
};
