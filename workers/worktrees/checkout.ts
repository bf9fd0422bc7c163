/** A worktree's directory and branch. Every step may be killed and run again. Only its subagent's keeper changes it. */
import { cpSync, existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Home, readOwnJson, writePrivateFile } from '../../engine/home.ts';
import type { Worktree } from '../../engine/worktrees/worktree.ts';
import { Git } from '../git/git.ts';
import { isGlob } from '../git/private-files.ts';
import { commitTree, type WorkingTree, workingTree } from '../git/snapshot.ts';

const ADD_TRIES = 30;
/** Past this, what setup made is listed by its folders. */
const LEFT_OUT_FILES = 500;

interface State {
  /** The repository's own directory, which all its worktrees share. */
  common: string;
  /** What was copied in or made by setup. It is never committed. */
  leftOut: string[];
  /** Squad's own commands are running on this commit, so whatever differs from it is theirs. */
  busyAt?: string;
  /** A merge has changed a manifest since setup last ran. */
  isSetupStale?: boolean;
}

export class Checkout {
  readonly git: Git;
  readonly ref: string;
  private readonly stateFile: string;

  constructor(
    readonly worktree: Worktree,
    home: Home,
    subagentId: string,
    env: Record<string, string>,
  ) {
    // With its .git file gone, git must not go on to a repository further up.
    this.git = new Git(worktree.path, { ...env, GIT_CEILING_DIRECTORIES: dirname(worktree.path) });
    this.ref = `refs/heads/${worktree.branch}`;
    this.stateFile = join(home.subagentDirectory(subagentId), 'worktree.json');
  }

  /** Undefined until it has been made whole, and again if someone has removed it. */
  get state(): State | undefined {
    return existsSync(this.worktree.path) ? readOwnJson<State>(this.stateFile) : undefined;
  }

  /** Makes it unless it is there, and undoes whatever a check that was killed left in it. */
  async ensure(setUp: () => Promise<void>): Promise<void> {
    const { state } = this;
    if (state) return state.busyAt ? this.endBusy(state.busyAt) : undefined;
    rmSync(this.stateFile, { force: true });
    const common = await this.add();
    const copied = await this.copyIn();
    await setUp();
    const isTouched = this.worktree.setup !== undefined || this.worktree.copy.length > 0;
    if (isTouched) await this.git.must(['reset', '--hard', '--quiet']);
    this.saveState({ common, leftOut: isTouched ? [...new Set([...copied, ...(await this.untracked())])] : [] });
  }

  markSetupStale(): void {
    this.saveState({ ...this.readyState(), isSetupStale: true });
  }

  /** Runs setup again if a merge has left it out of date. All work must be committed, as what is new is left out. */
  async refreshSetup(setUp: () => Promise<void>): Promise<void> {
    if (!this.readyState().isSetupStale) return;
    await setUp();
    await this.git.must(['reset', '--hard', '--quiet']);
    const state = this.readyState();
    const leftOut = [...new Set([...state.leftOut, ...(await this.untracked())])];
    this.saveState({ ...state, leftOut, isSetupStale: undefined });
  }

  files(): Promise<WorkingTree> {
    const { common, leftOut } = this.readyState();
    const link = join(this.worktree.path, '.git');
    if (!existsSync(link)) writeFileSync(link, `gitdir: ${this.ownDirectory(common)}\n`);
    return workingTree(this.git, leftOut, join(this.ownDirectory(common), 'index'));
  }

  /** Commits the files to the branch, whatever the subagent did with git: commits, other branches, half a rebase. */
  async save(message: string, alsoParent?: string): Promise<WorkingTree & { head: string }> {
    const { git, ref, worktree } = this;
    const { tree, nested } = await this.files();
    const known = await git.maybe(['rev-parse', ref, 'HEAD', `${ref}^{tree}`, '--symbolic-full-name', 'HEAD']);
    const [tip = worktree.head ?? worktree.base, checkedOut = await git.commitOf('HEAD'), tipTree, branch] =
      known?.split('\n') ?? [];
    const own = await this.withoutLeftOut([tip, checkedOut]);
    if (tipTree === tree && branch === ref && !alsoParent && own.includes(tip)) return { head: tip, tree, nested };

    const lineage = [...new Set([...own, alsoParent, worktree.head].filter((commit) => commit !== undefined))];
    const parents =
      lineage.length > 1 ? (await git.text(['merge-base', '--independent', ...lineage])).split('\n') : lineage;
    const [only] = parents.length === 1 ? parents : [];
    const isSame =
      only && (only === tip && tipTree ? tipTree : await git.text(['rev-parse', `${only}^{tree}`])) === tree;
    const head = isSame ? only : await commitTree(git, tree, parents, message);
    this.clearLocks();
    if (branch !== ref) {
      await git.must(['update-ref', ref, head]);
      await git.run(['rebase', '--quit']);
      await git.must(['symbolic-ref', 'HEAD', ref]);
    }
    await git.must(['reset', '--quiet', head, '--']);
    return { head, tree, nested };
  }

  beginBusy(commit: string): void {
    this.saveState({ ...this.readyState(), busyAt: commit });
  }

  /** Puts it back at a commit. What differs is kept under a ref, in case a person made it meanwhile. */
  async endBusy(commit: string): Promise<void> {
    const { git, ref } = this;
    this.clearLocks();
    const { tree } = await this.files();
    const [tip, wanted] = (await git.text(['rev-parse', 'HEAD', `${commit}^{tree}`])).split('\n');
    const isMerging = existsSync(join(this.ownDirectory(this.readyState().common), 'MERGE_HEAD'));
    if (tree !== wanted || tip !== commit || isMerging) {
      const leftovers = await commitTree(git, tree, [commit], 'What was in the worktree after its checks');
      await git.run([
        'update-ref',
        '--create-reflog',
        `refs/squad/leftovers/${basename(this.worktree.path)}`,
        leftovers,
      ]);
      // Through the index, so that the reset also removes the files that are new.
      await git.must(['read-tree', tree]);
      await git.must(['symbolic-ref', 'HEAD', ref]);
      await git.must(['reset', '--hard', '--quiet', commit]);
    }
    this.saveState({ ...this.readyState(), busyAt: undefined });
  }

  /** The branch stays unless the work is discarded. */
  async remove(): Promise<void> {
    const { repository, path, fate } = this.worktree;
    if (fate !== 'discarded' && this.state) await this.save('Work left in the worktree');
    const origin = this.git.at(repository);
    const common = this.state?.common ?? (await origin.maybe(['rev-parse', '--git-common-dir']));
    rmSync(this.stateFile, { force: true });
    for (const doomed of [path, ...(common ? [this.ownDirectory(resolve(repository, common))] : [])]) {
      rmSync(doomed, { recursive: true, force: true, maxRetries: 3 });
    }
    // Deleting a ref locks all packed refs, and a kill would leave that lock in the user's way. So not without need.
    const leftovers = `refs/squad/leftovers/${basename(path)}`;
    if (common && existsSync(resolve(repository, common, 'logs', leftovers)))
      await origin.run(['update-ref', '-d', leftovers]);
    if (fate === 'discarded') await origin.run(['update-ref', '-d', this.ref]);
  }

  /** A git that was killed leaves its locks. Nobody else holds these, since one process at a time owns a branch. */
  clearLocks(ref = this.ref, { common } = this.readyState()): void {
    const own = ['index.lock', 'HEAD.lock', 'ORIG_HEAD.lock'].map((name) => join(this.ownDirectory(common), name));
    for (const lock of [...own, join(common, `${ref}.lock`)]) rmSync(lock, { force: true });
  }

  /** A subagent may have committed a file that must stay out of the branch. Its commits then give way to one of Squad's. */
  private async withoutLeftOut(commits: (string | undefined)[]): Promise<string[]> {
    const { head, base, trunk } = this.worktree;
    const { leftOut } = this.readyState();
    const [saved, found] = [head ?? base, commits.filter((commit) => commit !== undefined)];
    if (leftOut.length === 0 || found.every((commit) => commit === saved)) return found;
    const range = [...found, '--not', saved, ...(trunk ? [`refs/heads/${trunk}`] : [])];
    const search = [
      '--literal-pathspecs',
      'rev-list',
      '-1',
      '--full-history',
      '--no-merges',
      ...range,
      '--',
      ...leftOut,
    ];
    return (await this.git.text(search)) ? [saved] : found;
  }

  private async add(): Promise<string> {
    const { repository, path, branch, head, base } = this.worktree;
    const origin = this.git.at(repository);
    const common = resolve(repository, await origin.text(['rev-parse', '--git-common-dir']));
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.clearLocks(this.ref, { common, leftOut: [] });
    // It fails if the branch is there, whose commits must then stay.
    await origin.run(['update-ref', this.ref, head ?? base, '']);
    for (let tries = 1; ; tries++) {
      for (const half of [path, this.ownDirectory(common)]) rmSync(half, { recursive: true, force: true });
      // git reads every worktree's files here, and trips over one that is being made at the same moment.
      const args = ['worktree', 'add', '--quiet', '--force', path, branch];
      if ((await (tries < ADD_TRIES ? origin.run(args) : origin.must(args))).ok) return common;
      await sleep(Math.random() * 50 * tries);
    }
  }

  /** Gives what it made. */
  private async copyIn(): Promise<string[]> {
    const made: string[] = [];
    const { repository, path, copy } = this.worktree;
    const patterns = copy.filter(isGlob).map((pattern) => `:(glob)${pattern}`);
    const matched =
      patterns.length > 0 ? await this.git.at(repository).list(['ls-files', '-z', '--others', '--', ...patterns]) : [];
    for (const entry of [...copy, ...matched]) {
      const [from, to] = [join(repository, entry), join(path, entry)];
      if (passesLink(repository, dirname(entry)) || passesLink(path, entry)) continue;
      if (lstatSync(from, { throwIfNoEntry: false })) {
        if (!existsSync(to)) made.push(entry);
        cpSync(from, to, { recursive: true, force: false, verbatimSymlinks: true });
      }
    }
    return made;
  }

  private async untracked(): Promise<string[]> {
    const listing = ['ls-files', '-z', '--others', '--exclude-standard'];
    const files = await this.git.list(listing);
    return files.length > LEFT_OUT_FILES ? this.git.list([...listing, '--directory', '--no-empty-directory']) : files;
  }

  private ownDirectory(common: string): string {
    return join(common, 'worktrees', basename(this.worktree.path));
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

/** A link that the repository holds could lead a copy out of the checkout or the worktree. */
function passesLink(root: string, path: string): boolean {
  const steps = path.split('/');
  return steps.some((_, index) =>
    lstatSync(join(root, ...steps.slice(0, index + 1)), { throwIfNoEntry: false })?.isSymbolicLink(),
  );
}
