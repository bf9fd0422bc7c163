/** Pushes a plan's result and opens a draft pull request for it. Squad never merges one. */

import { join } from 'node:path';
import { capture } from '../../adapters/process/cli-process.ts';
import { parseJsonLine } from '../../adapters/process/lines.ts';
import { locate } from '../../adapters/process/locate.ts';
import { listed } from '../../adapters/text/text.ts';
import { SquadError, writePrivateFile } from '../../engine/base/index.ts';
import { type DraftRequest, type GitPorts, taskOfCommit } from '../../engine/model/index.ts';
import { type CommitStep, replay, signsCommits, stepsBetween } from '../git/commits.ts';
import { Git, nameOf } from '../git/git.ts';
import { inScratchFolder } from '../git/scratch.ts';
import { changesOf, isPresent } from '../git/trees.ts';
import { worded } from '../git/work-range.ts';
import { type Destination, destinationOf } from './remotes.ts';

const GH_MS = 60_000;

const failure = (what: string, said: string) =>
  new SquadError(
    'git_failed',
    `${what}: ${said || 'it gave no reason'}`,
    'Mend that and run the same command again. It repeats nothing that is done.',
  );

export const openDraft: GitPorts['openDraft'] = async ({ repository, env }, request) => {
  const { branch, title, body, caveat } = request;
  if (!locate('gh', env.PATH))
    throw new SquadError(
      'adapter_unavailable',
      "A draft needs GitHub's gh, which is not on the PATH.",
      'Install it and run `gh auth login`.',
    );
  const git = new Git(repository, env);
  const destination = await destinationOf(git);
  const { fork, into } = destination;
  const gh = (...args: string[]) =>
    capture(
      { command: ['gh'], cwd: repository, env: { ...env, GH_PROMPT_DISABLED: '1' } },
      ['pr', ...args, ...(fork ? [`--repo=${fork.of}`] : [])],
      GH_MS,
    );
  const existing = async () => {
    const { code, stdout, stderr } = await gh(
      'list',
      `--head=${branch}`,
      '--state=open',
      '--json=url,headRepositoryOwner',
    );
    if (code !== 0) throw failure('gh could not list the pull requests', stderr);
    const found = parseJsonLine<{ url: string; headRepositoryOwner?: { login: string } }[]>(stdout) ?? [];
    // Somebody else's fork may have a branch of the same name.
    return found.find((pull) => !fork || pull.headRepositoryOwner?.login.toLowerCase() === fork.owner.toLowerCase())
      ?.url;
  };

  const { head, onto } = await onWhatIsPublished(git, request, destination);
  const isOnOtherFiles = (await git.treeOf(onto)) !== (await git.treeOf(request.base));
  const before = await existing();
  const pushed = await push(git, destination.pushTo, request, head);
  if (before) return { url: before, branch, created: false, pushed, isOnOtherFiles };

  const created = await inScratchFolder((folder) => {
    const file = join(folder, 'body.md');
    writePrivateFile(file, isOnOtherFiles ? `${body}\n\n${caveat}` : body);
    const from = fork ? `${fork.owner}:${branch}` : branch;
    return gh('create', '--draft', `--head=${from}`, `--base=${into.name}`, `--title=${title}`, `--body-file=${file}`);
  });
  // A call that failed may still have gone through.
  const url = (created.code === 0 && /^https?:\/\/\S+/m.exec(created.stdout)?.[0]) || (await existing());
  if (!url) throw failure(`${branch} is pushed, but gh could not open the draft`, created.stderr);
  return { url, branch, created: true, pushed, isOnOtherFiles };
};

/** The result's commits again, on a commit that the remote has. So nothing uncommitted or unpushed goes with them. */
async function onWhatIsPublished(git: Git, { origin, base, head, subjects }: DraftRequest, { into }: Destination) {
  const steps: CommitStep[] = [];
  for (const step of worded(await stepsBetween(git, base, head), subjects)) {
    // A merge of the user's own branch into the result is none of the plan's work.
    if (!step.merged || !(await git.isAncestor(step.merged, 'HEAD'))) steps.push(step);
  }
  const sign = await signsCommits(git);
  // If the user has since pushed what the tasks built on, that commit serves.
  const starts = await Promise.all([origin, 'HEAD'].map((own) => git.maybe(['merge-base', own, into.commit])));
  let where = '';
  for (const onto of new Set(starts.filter((start) => start !== undefined))) {
    const replayed = await replay(git, steps, onto, { sign, repeatable: true });
    const paths = 'head' in replayed ? await unpublishedAmong(git, steps, onto, base) : replayed.conflicts;
    if ('head' in replayed && paths.length === 0) return { head: replayed.head, onto };
    where = ` in ${listed(paths)}`;
  }
  throw new SquadError(
    'apply_conflict',
    `The result builds on changes${where} that you had not committed or not pushed, and pushing it would publish them.`,
    `Commit those changes and push them to ${into.name}, then try again. Nothing was pushed.`,
  );
}

/** The files that only the user has and that the steps move or copy, which no merge takes for a conflict. */
async function unpublishedAmong(git: Git, steps: CommitStep[], published: string, base: string): Promise<string[]> {
  const own = (await changesOf(git, published, base)).filter(({ after }) => isPresent(after));
  if (own.length === 0) return [];
  const work = [];
  for (const { from, to } of steps) work.push(...(await changesOf(git, from, to)));
  const gone = new Set(work.filter(({ after }) => !isPresent(after)).map(({ path }) => path));
  const written = new Set(work.map(({ after }) => after.id));
  written.delete(await git.text(['hash-object', '--stdin'], { input: '' }));
  return own.filter(({ path, after }) => gone.has(path) || written.has(after.id)).map(({ path }) => nameOf(path));
}

/** Replaces only what Squad itself pushed. Gives the commit that the remote then has. */
async function push(git: Git, remote: string, { branch, pushed }: DraftRequest, head: string): Promise<string> {
  const ref = `refs/heads/${branch}`;
  const published = async () => (await git.maybe(['ls-remote', '--', remote, ref]))?.split('\t')[0] ?? '';
  const there = await published();
  const known = there && (await git.commitOf(there));
  // A signature differs each time, so the same work need not be the same commit.
  if (known && (await git.treeOf(known)) === (await git.treeOf(head))) return known;
  const isOurs = known && (known === pushed || taskOfCommit(await git.text(['log', '-1', '--format=%B', known])));
  if (there && !isOurs && !(known && (await git.isAncestor(known, head)))) {
    throw new SquadError(
      'apply_conflict',
      `${branch} on ${remote} has commits that Squad did not push, and nothing was pushed over them.`,
      'Rename or delete that branch there, then try again.',
    );
  }
  const options = [`--force-with-lease=${ref}:${there}`, '--no-follow-tags'];
  const { ok, stderr } = await git.run(['push', ...options, '--', remote, `${head}:${ref}`], { hooks: true });
  if (!ok && (await published()) !== head) throw failure(`git could not push to ${remote}`, stderr);
  return head;
}
