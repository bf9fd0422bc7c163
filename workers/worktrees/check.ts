/** Gathers the evidence on the work in a worktree. It takes the subagent's word for nothing. */

import { join } from 'node:path';
import { digest, readOwnJson, writePrivateFile } from '../../engine/base/index.ts';
import type { CommandRun, Findings, WorktreeCommand } from '../../engine/model/index.ts';
import { type Git, nameOf } from '../git/git.ts';
import { changesOf, MODES } from '../git/trees.ts';
import { unresolvedConflicts } from './merge.ts';
import type { Workspace } from './workspace.ts';

export async function check(workspace: Workspace, { commands, commandMs }: WorktreeCommand): Promise<Findings> {
  const { checkout, worktree } = workspace;
  const { head: commit, tree, base, nested, unsaved } = await workspace.save();
  const [changed, unresolved] = await Promise.all([
    changedPaths(checkout.git, base, commit),
    unresolvedConflicts(checkout.git, base, commit),
  ]);
  const findings = { commit, tree, base, changed, nested, submodules: unsaved?.submodules, unresolved };
  // Setup would put a submodule back, and cannot read a manifest that has conflict markers.
  const canSetUp = worktree.setup !== undefined && unresolved.length === 0 && !unsaved?.submodules.length;
  if (commands.length === 0 && !canSetUp) return { ...findings, runs: [] };

  checkout.beginBusy(commit, unsaved);
  const failedSetup = canSetUp ? await workspace.refreshSetup(commit) : undefined;
  const runs = failedSetup ? [failedSetup] : await runChecks(workspace, commands, commandMs, commit, base);
  await checkout.endBusy(commit, !unsaved?.submodules.length);
  return { ...findings, runs };
}

/** The worktree must be busy at `commit`, and may be left at `base`: a task's check that fails is tried there too. */
export async function runChecks(
  workspace: Workspace,
  commands: string[],
  limitMs: number,
  commit: string,
  base: string,
): Promise<CommandRun[]> {
  const { runner, checkout, worktree, order } = workspace;
  const place = { purpose: 'check' as const, cwd: worktree.trunk ? worktree.path : order.launch.cwd, limitMs };
  const results = [];
  for (const command of commands) results.push(await runner.run({ ...place, command, commit }));

  const failures = worktree.trunk ? results.filter(({ run }) => run.result === 'fail' && !run.timed_out) : [];
  for (const { run, marks } of failures) {
    const { home, subagentId } = runner.owner;
    const file = join(home.subagentDirectory(subagentId), 'checks', `${digest(base + run.command, 16)}.json`);
    let onBase = readOwnJson<string[]>(file);
    if (!onBase) {
      await checkout.restore(commit);
      await checkout.git.must(['reset', '--hard', '--quiet', base]);
      const tried = await runner.run({ ...place, command: run.command, commit: base });
      onBase = tried.run.result === 'fail' ? tried.marks : [];
      writePrivateFile(file, JSON.stringify(onBase));
    }
    const known = new Set(onBase);
    if (marks.every((mark) => known.has(mark))) run.fails_on_base = true;
  }
  return results.map(({ run }) => run);
}

async function changedPaths(git: Git, base: string, commit: string): Promise<Findings['changed']> {
  const changed: Findings['changed'] = [];
  for (const { path, after } of await changesOf(git, base, commit)) {
    const link = after.mode === MODES.link ? await git.text(['cat-file', 'blob', after.id]) : undefined;
    changed.push({ path: nameOf(path), link });
  }
  return changed;
}
