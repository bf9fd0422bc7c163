import type { Applied } from '../../engine/model/index.ts';
import { counted } from '../terminal/format.ts';
import type { Output } from '../terminal/output.ts';

/** What an apply did to a checkout, of a plan's result or of a worktree. */
export function reportApplied(
  out: Output,
  repository: string,
  files: string[],
  commits: Applied['commits'] = [],
): void {
  if (commits.length === 0) {
    out.line(`Applied ${counted(files.length, 'file')} to ${repository}, uncommitted.`);
    return;
  }
  out.line(`Made ${counted(commits.length, 'commit')} in ${repository}:`);
  for (const { id, subject } of commits) out.line(`  ${id.slice(0, 8)} ${subject}`);
}
