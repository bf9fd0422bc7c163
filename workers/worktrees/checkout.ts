/** A worktree's directory and ref. Every step may be killed and run again. Only its subagent's keeper changes it. */

import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readOwnJson, writePrivateFile } from '../../engine/base/index.ts';
import { leftBehind, refOf, type Unsaved, type Worktree, type WorktreePlace } from '../../engine/model/index.ts';
import { commitTree } from '../git/commits.ts';
import { Git } from '../git/git.ts';
import { copiesOfSecrets } from '../git/private-files.ts';
import { type WorkingTree, workingTree } from '../git/snapshot.ts';
import { copyLocalFiles } from './local-files.ts';
import { addWorktree, clearLocks, ownDirectory, removeWorktree } from './registration.ts';
import { changedSubmodules, ignoredWork, partingTime, submoduleStates, type UnsavedBaseline } from './unsaved.ts';

export const SAVED_SUBJECT = 'Work of a subagent';
/** Past this, what was copied or made by setup is listed by its folders. */
const LEFT_OUT_FILES = 500;
const NO_STOCK: UnsavedBaseline = { at: 0, ignored: [], submodules: {} };

interface State {
  /** The repository's own directory, which all its worktrees share. */
  common: string;
  /** What was copied in or made by setup. It is never committed. */
  leftOut: string[];
  /** Squad's own commands are running on this commit, so whatever differs from it is theirs. */
  busyAt?: string;
  /** The commit that setup last ran on. */
  setUpOn?: string;
  stock?: UnsavedBaseline;
}

export type Files = WorkingTree & { leftOut: string[] };

export class Checkout {
  readonly worktree: Worktree;
  readonly git: Git;
  readonly ref: string;
  private readonly stateFile: string;

  constructor({ worktree, home, subagentId, env }: WorktreePlace) {
    this.worktree = worktree;
    // With its .git file gone, git must not go on to a repository further up.
    this.git = new Git(worktree.path, { ...env, GIT_CEILING_DIRECTORIES: dirname(worktree.path) });
    this.ref = refOf(worktree);
    this.stateFile = join(home.subagentDirectory(subagentId), 'worktree.json');
  }

  /** Undefined until it has been made whole, and again if someone has removed it. */
  get state(): State | undefined {
    return existsSync(this.worktree.path) ? readOwnJson<State>(this.stateFile) : undefined;
  }

  /** Makes it unless it is there, and leaves it ready for work. */
  async ensure(setUp: () => Promise<void>): Promise<void> {
    const { state, git, worktree } = this;
    if (state) return this.undoBusy();
    rmSync(this.stateFile, { force: true });
    const common = await addWorktree(git, worktree);
    const copied = (await copyLocalFiles(git.at(worktree.repository), worktree)).slice(0, LEFT_OUT_FILES);
    await setUp();
    const isTouched = worktree.setup !== undefined || copied.length > 0;
    if (isTouched) await git.must(['reset', '--hard', '--quiet']);
    const leftOut = isTouched ? [...new Set([...copied, ...(await this.untracked())])] : [];
    const stock = { at: await partingTime(worktree.path), ignored: [], submodules: await submoduleStates(git, 'HEAD') };
    this.saveState({ common, leftOut, setUpOn: worktree.head ?? worktree.base, stock });
  }

  /** After setup has run again, on a commit that has all the work. What is new is then left out. */
  async noteSetup(commit: string): Promise<void> {
    await this.git.must(['reset', '--hard', '--quiet']);
    const state = this.readyState();
    this.saveState({
      ...state,
      leftOut: [...new Set([...state.leftOut, ...(await this.untracked())])],
      setUpOn: commit,
    });
  }

  /** `git` may be one that only looks. */
  async files(git = this.git): Promise<Files> {
    const { repository, path, base } = this.worktree;
    const state = this.readyState();
    const link = join(path, '.git');
    if (!existsSync(link)) writeFileSync(link, `gitdir: ${this.ownDirectory()}\n`);
    const originals = state.leftOut.flatMap((entry) => [join(path, entry), join(repository, entry)]);
    const leftOut = [...new Set([...state.leftOut, ...(await copiesOfSecrets(git, base, originals))])];
    return { ...(await workingTree(git, leftOut, join(this.ownDirectory(), 'index'))), leftOut };
  }

  /** Undefined where `files` has all the work. */
  async unsaved(files: Files, base: string, git = this.git): Promise<Unsaved | undefined> {
    const { stock = NO_STOCK } = this.readyState();
    const { tree, nested } = files;
    const [submodules, ignored] = await Promise.all([
      changedSubmodules(git, stock, base, tree),
      ignoredWork(git, stock, files),
    ]);
    const unsaved = { submodules, nested, ignored };
    return leftBehind(unsaved).length > 0 ? unsaved : undefined;
  }

  /** Commits the files to its ref, whatever the subagent did with git: commits, branches, half a rebase. */
  async save(message = SAVED_SUBJECT, alsoParent?: string): Promise<Files & { head: string }> {
    const { git, ref, worktree } = this;
    const files = await this.files();
    const known = await git.maybe(['rev-parse', ref, 'HEAD', `${ref}^{tree}`, '--symbolic-full-name', 'HEAD']);
    const [tip = worktree.head ?? worktree.base, checkedOut = await git.commitOf('HEAD'), tipTree, branch] =
      known?.split('\n') ?? [];
    const own = await this.withoutLeftOut([tip, checkedOut], files.leftOut);
    const isAtRest = branch === 'HEAD' && checkedOut === tip && !alsoParent && own.includes(tip);
    if (tipTree === files.tree && isAtRest) return { ...files, head: tip };

    const lineage = [...new Set([...own, alsoParent, worktree.head].filter((commit) => commit !== undefined))];
    const parents =
      lineage.length > 1 ? (await git.text(['merge-base', '--independent', ...lineage])).split('\n') : lineage;
    const [only] = parents.length === 1 ? parents : [];
    const isSame = only && (only === tip && tipTree ? tipTree : await git.treeOf(only)) === files.tree;
    const head = isSame ? only : await commitTree(git, files.tree, parents, message);
    this.clearLocks();
    if (['rebase-merge', 'rebase-apply'].some((name) => existsSync(join(this.ownDirectory(), name))))
      await git.run(['rebase', '--quit']);
    await git.must(['update-ref', ref, head]);
    if (branch !== 'HEAD') await git.must(['update-ref', '--no-deref', 'HEAD', head]);
    await git.must(['reset', '--quiet', head, '--']);
    return { ...files, head };
  }

  /** `unsaved` is the subagent's, and stays so whatever Squad's commands do to it. */
  beginBusy(commit: string, unsaved: Unsaved | undefined): void {
    const { stock = NO_STOCK, ...state } = this.readyState();
    this.saveState({ ...state, busyAt: commit, stock: { ...stock, ignored: unsaved?.ignored ?? [] } });
  }

  /** Puts it back at a commit. What differs is kept under a ref, in case a person made it meanwhile. */
  async restore(commit: string): Promise<void> {
    const { git, ref } = this;
    this.clearLocks();
    const { tree } = await this.files();
    const [checkedOut, saved, wanted] = (await git.text(['rev-parse', 'HEAD', ref, `${commit}^{tree}`])).split('\n');
    if (saved !== commit) await git.must(['update-ref', ref, commit]);
    if (tree === wanted && checkedOut === commit && !existsSync(join(this.ownDirectory(), 'MERGE_HEAD'))) return;
    const leftovers = await commitTree(git, tree, [commit], 'What was in the worktree after its checks');
    await git.run(['update-ref', '--create-reflog', this.leftoversRef(), leftovers]);
    // Through the index, so that the reset also removes the files that are new.
    await git.must(['read-tree', tree]);
    await git.must(['update-ref', '--no-deref', 'HEAD', commit]);
    await git.must(['reset', '--hard', '--quiet', commit]);
  }

  /** `ownsSubmodules`: the subagent had changed none, so how they stand now is the doing of Squad's commands. */
  async endBusy(commit: string, ownsSubmodules = false): Promise<void> {
    await this.restore(commit);
    const { stock = NO_STOCK, ...state } = this.readyState();
    const submodules = ownsSubmodules ? await submoduleStates(this.git, commit) : stock.submodules;
    const at = await partingTime(this.worktree.path);
    this.saveState({ ...state, busyAt: undefined, stock: { ...stock, at, submodules } });
  }

  /** Undoes whatever a check that was broken off left in it. */
  async undoBusy(): Promise<void> {
    const commit = this.state?.busyAt;
    if (commit) await this.endBusy(commit);
  }

  /** Saves what is there and removes the directory, unless that has work which no commit can hold. */
  async close(): Promise<void> {
    const { repository, fate, is_hidden, branch, base, unsaved } = this.worktree;
    const { state } = this;
    // After a merge it is still busy, and all that is new since its last save came from the checks.
    const found = state && !state.busyAt ? await this.unsaved(await this.save(), base) : state && unsaved;
    if (!found) await this.removeDirectory();
    const origin = this.git.at(repository);
    const tip = fate === 'discarded' && !is_hidden && (await origin.commitOf(this.ref));
    if (!tip) return;
    await origin.must(['update-ref', `refs/${branch}`, tip]);
    await origin.run(['update-ref', '-d', this.ref]);
  }

  /** Deletes all of it, but for a branch among the user's own that holds work. */
  async erase(): Promise<void> {
    const { repository, branch, base } = this.worktree;
    await this.removeDirectory();
    const origin = this.git.at(repository);
    const isEmpty = (await origin.commitOf(this.ref)) === base;
    for (const ref of new Set([`refs/${branch}`, this.leftoversRef(), ...(isEmpty ? [this.ref] : [])])) {
      // Deleting a ref locks all packed refs, and a kill would leave that lock in the user's way. So not without need.
      if (await origin.commitOf(ref)) await origin.run(['update-ref', '-d', ref], { detached: true });
    }
  }

  clearLocks(ref = this.ref): void {
    clearLocks(this.readyState().common, this.worktree, ref);
  }

  private async removeDirectory(): Promise<void> {
    const common = this.state?.common;
    rmSync(this.stateFile, { force: true });
    await removeWorktree(this.git, this.worktree, common);
  }

  /** A subagent may have committed a file that must stay out. Its commits then give way to one of Squad's. */
  private async withoutLeftOut(commits: (string | undefined)[], leftOut: string[]): Promise<string[]> {
    const { head, base, trunk, onto } = this.worktree;
    const [saved, found] = [head ?? base, commits.filter((commit) => commit !== undefined)];
    if (leftOut.length === 0 || found.every((commit) => commit === saved)) return found;
    const range = [...found, '--not', saved, ...(trunk ? [`refs/heads/${trunk}`] : []), ...(onto ? [onto] : [])];
    const search = ['--literal-pathspecs', 'rev-list', '-1', '--full-history', '--no-merges', '--ignore-missing'];
    return (await this.git.text([...search, ...range, '--', ...leftOut])) ? [saved] : found;
  }

  private async untracked(): Promise<string[]> {
    const listing = ['ls-files', '-z', '--others', '--exclude-standard'];
    const files = await this.git.list(listing);
    return files.length > LEFT_OUT_FILES ? this.git.list([...listing, '--directory', '--no-empty-directory']) : files;
  }

  private leftoversRef(): string {
    return `refs/squad/leftovers/${basename(this.worktree.path)}`;
  }

  private ownDirectory(): string {
    return ownDirectory(this.readyState().common, this.worktree);
  }

  private readyState(): State {
    const { state } = this;
    if (!state) throw new Error(`the worktree ${this.worktree.path} is gone`);
    return state;
  }

  private saveState(state: State): void {
    writePrivateFile(this.stateFile, JSON.stringify(state));
  }
}
