import { markSeen } from '../../data/seen.ts';
import { useStored } from '../../data/stored.ts';
import type { Attempt } from '../../data/types.ts';
import { applyWork, discardWork } from '../../parts/worktree-actions.tsx';
import { AskFirst } from '../../ui/action.tsx';
import { Checkbox } from '../../ui/fields.tsx';
import type { Trouble } from '../../ui/notice.tsx';
import { Notice } from '../../ui/notice.tsx';
import { tell } from '../../ui/toasts.tsx';
/** The others are dropped only once the one has been applied. */
export function Keep({ kept, all, project, tree }: { kept: Attempt; all: Attempt[]; project: string; tree?: string }) {
  const [commit, setCommit] = useStored('apply-commits', false);
  const others = all
    .filter((one) => one !== kept && one.subagent.actions.includes('discard'))
    .map(({ subagent }) => subagent);
  const applied = all.filter((one) => one !== kept && one.work === 'applied').map(({ subagent }) => subagent.alias);
  const names = others.map(({ alias }) => alias).join(', ');
  async function keep() {
    const { done, notices } = await applyWork(kept.subagent, { tree, commit });
    const drops = await Promise.all(
      others.map((other) =>
        discardWork(other).catch((error: Trouble) => [`${other.alias} was not dropped: ${error.message}`]),
      ),
    );
    tell(done, [...notices, ...drops.flat()]);
    markSeen(all.flatMap(({ job }) => job?.job_id ?? []));
  }
  if (kept.work === 'applied' && others.length === 0) return null;
  return (
    <AskFirst
      label="Keep this one"
      look={kept.job?.state === 'completed' ? 'primary' : 'usual'}
      title={`Keep ${kept.subagent.alias}?`}
      verb={others.length > 0 ? 'Apply it, drop the rest' : 'Apply it'}
      run={keep}
    >
      <p>
        Its changes go into <code>{project}</code>.{' '}
        {others.length > 0 && `Then ${names} ${others.length > 1 ? 'are' : 'is'} stopped and dropped.`}
      </p>
      {kept.job?.error && <Notice>{kept.job.error.message}</Notice>}
      {applied.length > 0 && <Notice>{`What you applied of ${applied.join(', ')} stays in your checkout.`}</Notice>}
      <Checkbox checked={commit} onChange={setCommit}>
        Also commit them, and nothing else
      </Checkbox>
    </AskFirst>
  );
}
