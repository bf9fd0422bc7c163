/** Taking or dropping the work in a subagent's worktree. */

import { useState } from 'react';
import { squad } from '../data/squad.ts';
import { useStored } from '../data/stored.ts';
import type { Look } from '../ui/action.tsx';
import { AskFirst, useAction } from '../ui/action.tsx';
import { Checkbox } from '../ui/fields.tsx';
import { lastPart, revealed, shortCommit } from '../ui/format.ts';
import { Refused } from '../ui/notice.tsx';
import { tell } from '../ui/toasts.tsx';
import { Output } from './checks.tsx';
import { Unsent } from './unsent.tsx';

interface Owner {
  id: string;
  alias: string;
}

/** `tree` names the files that were on screen. Squad refuses to apply any others. */
export async function applyWork({ id, alias }: Owner, how: { tree?: string; commit?: boolean; message?: string }) {
  const { status, repository, commits, notices, left_behind, path } = await squad.call('subagents.apply', {
    subagent_id: id,
    ...how,
  });
  const [commit] = commits ?? [];
  const what = `the work of ${alias}`;
  const done = commit
    ? `Committed ${what} as ${shortCommit(commit.id)}.`
    : status === 'applied'
      ? `Applied ${what} to ${lastPart(repository)}.`
      : `${lastPart(repository)} already has all the work of ${alias}.`;
  return { done, notices: [...notices, ...stillThere(left_behind, path)] };
}

export async function discardWork({ id, alias }: Owner): Promise<string[]> {
  const { restore, notices, left_behind, path } = await squad.call('subagents.discard', { subagent_id: id });
  return [
    ...(restore ? [`To get the work of ${alias} back: \`${restore}\``] : []),
    ...notices,
    ...stillThere(left_behind, path),
  ];
}

function stillThere(files: string[] = [], path?: string): string[] {
  return files.length > 0 ? [`No commit can hold these, so they stay in ${path}: ${files.join(', ')}`] : [];
}

interface ApplyProps {
  owner: Owner;
  project: string;
  /** Absent where no diff is on screen. The dialog then reads the files, and lists them. */
  tree?: string;
  unsent?: number;
  look?: Look;
}

export function Apply({ owner, project, tree, unsent, look = 'primary' }: ApplyProps) {
  const [listed, setListed] = useState<{ tree: string; changed_files: string[] }>();
  const reading = useAction();
  function list() {
    setListed(undefined);
    if (!tree) void reading.run(() => squad.call('subagents.diff', { subagent_id: owner.id }).then(setListed));
  }
  const [commit, setCommit] = useStored('apply-commits', false);
  const note = { label: "The commit's message (optional)", draft: `commit:${owner.id}` };
  return (
    <AskFirst
      label="Apply"
      look={look}
      title={`Apply the work of ${owner.alias}?`}
      verb={commit ? 'Apply and commit' : 'Apply'}
      note={commit ? note : undefined}
      onOpen={list}
      isReady={Boolean(tree ?? listed)}
      run={async (message) => {
        const { done, notices } = await applyWork(owner, { tree: tree ?? listed?.tree, commit, message });
        tell(done, notices);
      }}
    >
      <p>
        Its changes go into <code>{project}</code>, all of them or none.
      </p>
      {listed && <Output>{listed.changed_files.map(revealed).join('\n')}</Output>}
      <Refused problem={reading.problem} />
      <Unsent count={unsent} />
      <Checkbox checked={commit} onChange={setCommit}>
        Also commit them, and nothing else
      </Checkbox>
    </AskFirst>
  );
}

export function Discard({ owner }: { owner: Owner }) {
  return (
    <AskFirst
      label="Drop"
      title={`Drop the work of ${owner.alias}?`}
      verb="Drop it"
      isDestructive
      run={async () => tell(`Dropped the work of ${owner.alias}.`, await discardWork(owner))}
    >
      <p>The subagent is closed and its worktree removed. Git keeps the commits until Squad prunes them.</p>
    </AskFirst>
  );
}
