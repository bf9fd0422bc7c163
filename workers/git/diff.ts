import { listed } from '../../adapters/text.ts';
import type { Git } from './git.ts';
import { privateFiles } from './private-files.ts';
import { workingTree } from './snapshot.ts';

const PLAIN_DIFF = [
  'diff',
  '--no-color',
  '--no-ext-diff',
  '--no-textconv',
  '--no-relative',
  '--src-prefix=a/',
  '--dst-prefix=b/',
];
const STAT_FILES = 200;

/** A diff for reading. One that is cut lists every file first, and says so. */
async function readableDiff(git: Git, from: string, to: string, maxBytes: number): Promise<string> {
  const { stdout, cut } = await git.must([...PLAIN_DIFF, from, to], { maxBytes });
  if (!cut) return stdout.toString();
  const stat = await git.text([...PLAIN_DIFF, '--stat=160', `--stat-count=${STAT_FILES}`, from, to]);
  return `${stat}\n\n${stdout}\n[The diff is cut here, after ${maxBytes} bytes. Read the other files themselves.]`;
}

export function changedFiles(git: Git, from: string, to: string): Promise<string[]> {
  return git.list(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to]);
}

export async function changesBetween(git: Git, from: string, to: string, maxBytes: number) {
  const [files, diff] = await Promise.all([changedFiles(git, from, to), readableDiff(git, from, to, maxBytes)]);
  return { files, diff };
}

/** A diff that `git apply` can take whole, whatever the user's settings for showing one. No `paths` means all. */
export async function binaryPatch(git: Git, from: string, to: string, paths: string[] = []): Promise<Buffer> {
  return (
    await git.must([
      '--literal-pathspecs',
      'diff-tree',
      '-r',
      '-p',
      '--binary',
      '--no-renames',
      from,
      to,
      '--',
      ...paths,
    ])
  ).stdout;
}

/** What someone who says "review my changes" means: what is uncommitted, else the branch, else the last commit. */
export async function changesToReview(inside: Git, maxBytes: number, copy: string[]): Promise<string | undefined> {
  const root = await inside.maybe(['rev-parse', '--show-toplevel']);
  if (!root) return undefined;
  const git = inside.at(root);
  const leftOut = Object.values(await privateFiles(git, copy)).flat();
  const [head, { tree }] = await Promise.all([git.commitOf('HEAD'), workingTree(git, leftOut)]);
  const note =
    leftOut.length > 0 ? `\nNew files that are left out, since they may hold secrets: ${listed(leftOut)}` : '';
  const nothing = await git.text(['hash-object', '-t', 'tree', '--stdin'], { input: '' });
  const candidates = async function* (): AsyncGenerator<[string, string | undefined]> {
    yield ['The uncommitted changes', head ?? nothing];
    for (const trunk of ['origin/HEAD', 'main', 'master', '@{upstream}']) {
      yield [`Nothing is uncommitted. The changes since ${trunk}`, await git.maybe(['merge-base', 'HEAD', trunk])];
    }
    yield ['Nothing is uncommitted. The last commit', (await git.commitOf('HEAD~')) ?? nothing];
  };
  for await (const [title, from] of candidates()) {
    const diff = from && (await readableDiff(git, from, tree, maxBytes));
    if (diff) return `${title}:\n${diff}${note}`;
  }
  return undefined;
}
