import { listed } from '../../adapters/text/text.ts';
import { fairDiff } from '../../engine/model/index.ts';
import type { Git } from './git.ts';
import { privateFiles } from './private-files.ts';
import { onlyLooking } from './scratch.ts';
import { workingTree } from './snapshot.ts';
import { changedFiles } from './trees.ts';

const PLAIN_DIFF = [
  'diff',
  '--no-color',
  '--no-ext-diff',
  '--no-textconv',
  '--no-relative',
  '--submodule=short',
  '--src-prefix=a/',
  '--dst-prefix=b/',
];
/** A change to a file that is larger shows as that of a binary one, which keeps one file from crowding out the rest. */
const LARGEST_FILE = '8m';

/** The whole diff, for reading. */
export async function diffText(git: Git, from: string, to: string): Promise<string> {
  return (
    await git.with({}, `core.bigFileThreshold=${LARGEST_FILE}`).must([...PLAIN_DIFF, from, to])
  ).stdout.toString();
}

/** A diff of more than `maxChars` gives each file its share of them. */
export async function changesBetween(git: Git, from: string, to: string, maxChars: number) {
  const [files, whole] = await Promise.all([changedFiles(git, from, to), diffText(git, from, to)]);
  return { files, whole, diff: whole.length > maxChars ? fairDiff(whole, maxChars).text : whole };
}

/** What someone who says "review my changes" means: what is uncommitted, else the branch, else the last commit. */
export async function changesToReview(
  inside: Git,
  copy: string[],
): Promise<{ title: string; diff: string } | undefined> {
  const root = await inside.maybe(['rev-parse', '--show-toplevel']);
  if (!root) return undefined;
  return onlyLooking(inside.at(root), async (git) => {
    const { copied, secrets, large } = await privateFiles(git, copy);
    const [head, { tree }] = await Promise.all([
      git.commitOf('HEAD'),
      workingTree(git, [...copied, ...secrets, ...large]),
    ]);
    const notes = [
      copied.length + secrets.length > 0 &&
        `New files that are left out, since they may hold secrets: ${listed([...copied, ...secrets])}`,
      large.length > 0 && `New files that are left out for their size: ${listed(large)}`,
    ].filter(Boolean);
    const nothing = await git.text(['hash-object', '-t', 'tree', '--stdin'], { input: '' });
    const candidates = async function* (): AsyncGenerator<[string, string | undefined]> {
      yield ['The uncommitted changes', head ?? nothing];
      for (const trunk of ['origin/HEAD', 'main', 'master', '@{upstream}']) {
        yield [`Nothing is uncommitted. The changes since ${trunk}`, await git.maybe(['merge-base', 'HEAD', trunk])];
      }
      yield ['Nothing is uncommitted. The last commit', (await git.commitOf('HEAD~')) ?? nothing];
    };
    for await (const [title, from] of candidates()) {
      const diff = from && (await diffText(git, from, tree));
      if (diff) return { title: [...notes, title].join('\n'), diff };
    }
    return undefined;
  });
}
