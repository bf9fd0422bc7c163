import { copyFileSync, existsSync, statSync, utimesSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Git, nameOf, type RawPath, rawInput } from './git.ts';
import { foldersAbove, statOf } from './paths.ts';
import { withOwnIndex } from './scratch.ts';

export interface WorkingTree {
  tree: string;
  /** Untracked repositories inside it, which the tree leaves out. */
  nested: string[];
  /** Files whose names git does not take, such as `git~1`, which the tree leaves out too. */
  refused: RawPath[];
}

/**
 * A checkout as it is now, with uncommitted and untracked work, and without what git ignores or `leftOut` names.
 * `git` is at its root.
 */
export function workingTree(git: Git, leftOut: string[] = [], index?: string): Promise<WorkingTree> {
  return withOwnIndex(git, async (own, file) => {
    // A copy knows which files are unchanged, so that they need not be read again.
    const real = index ?? resolve(git.cwd, await git.text(['rev-parse', '--git-path', 'index']));
    if (existsSync(real)) {
      const { atime, mtime } = statSync(real);
      copyFileSync(real, file);
      // git distrusts the files that changed as late as the index did, and a fresh time would hide them.
      utimesSync(file, atime, mtime);
    }
    const excluded = leftOut.map((path) => `:(exclude,literal)${path}`);
    const untracked = ['--others', '--exclude-standard', '--', '.', ...excluded];
    const paths = await own.rawList(['ls-files', '-z', '--modified', ...untracked]);
    let refused: RawPath[] = [];
    // In this order a file that has gone makes way for a folder of its name, and the other way round.
    const files = [...new Set(paths.filter((path) => !path.endsWith('/')))].sort();
    if (files.length > 0) {
      const behindLinks = new Set(files.filter((path) => isBehindLink(git.cwd, path)));
      const present = files.filter((path) => !behindLinks.has(path));
      if (behindLinks.size > 0)
        await own.must(['update-index', '--force-remove', '-z', '--stdin'], { input: rawInput([...behindLinks]) });
      const add = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
      const { stderr } = await own.must(add, { input: rawInput(present) });
      // git only warns of a name that it does not take, and such a file is then still untracked.
      if (stderr) refused = (await own.rawList(['ls-files', '-z', ...untracked])).filter((path) => !path.endsWith('/'));
    }
    if (leftOut.length > 0)
      await own.must(['--literal-pathspecs', 'rm', '-rfq', '--cached', '--ignore-unmatch', '--', ...leftOut]);
    const nested = paths.filter((path) => path.endsWith('/')).map(nameOf);
    return { tree: await own.text(['write-tree']), nested, refused };
  });
}

/** Its folder has become a link, and git refuses to look through that. */
function isBehindLink(root: string, path: RawPath): boolean {
  return foldersAbove(path).some((folder) => statOf(root, folder)?.isSymbolicLink());
}
