/** The decisions on a task of a plan. Each shows only while Squad allows it. */

import { useState } from 'react';
import { squad } from '../data/squad.ts';
import type { Plan, TaskSummary } from '../data/types.ts';
import type { Look } from '../ui/action.tsx';
import { AskFirst } from '../ui/action.tsx';
import { shortCommit } from '../ui/format.ts';
import { tell } from '../ui/toasts.tsx';
import { Unsent } from './unsent.tsx';

interface Props {
  plan: Plan;
  task: TaskSummary;
}

export async function decide({ plan, task }: Props, action: TaskSummary['actions'][number], done: string, more = {}) {
  const { notices } = await squad.call('tasks.decide', { plan: plan.id, task: task.id, action, wait_ms: 0, ...more });
  tell(done, notices);
}

/** `commit` is the one on screen. Squad refuses to merge any other. */
export function Accept({
  commit,
  unsent,
  look = 'primary',
  ...about
}: Props & { commit: string | null; unsent?: number; look?: Look }) {
  const { plan, task } = about;
  // An open dialog goes on naming the commit that it was opened for.
  const [named, setNamed] = useState(commit);
  if (!task.actions.includes('accept') || !commit) return null;
  const isOverruling = task.status === 'blocked';
  const meant = named ?? commit;
  return (
    <AskFirst
      label={`Accept ${shortCommit(commit)}`}
      look={look}
      title={`Accept ${task.id} at ${shortCommit(meant)}?`}
      verb="Accept"
      onOpen={() => setNamed(commit)}
      note={{
        label: isOverruling ? 'Why you overrule its reviewer' : 'A note for the tasks after it (optional)',
        draft: `accept:${plan.id}:${task.id}`,
        required: isOverruling,
      }}
      run={(note) => decide(about, 'accept', `Accepted ${task.id} at ${shortCommit(meant)}.`, { commit: meant, note })}
    >
      <p>This commit is merged into the result of {plan.name}. Your checkout stays as it is until you ship the plan.</p>
      <Unsent count={unsent} />
    </AskFirst>
  );
}

export function Reopen(about: Props) {
  const { plan, task } = about;
  if (!task.actions.includes('reopen')) return null;
  return (
    <AskFirst
      label="Reopen"
      title={`Reopen ${task.id}?`}
      verb="Reopen"
      note={{ label: 'What it should know (optional)', draft: `reopen:${plan.id}:${task.id}` }}
      run={(note) => decide(about, 'reopen', `Reopened ${task.id}.`, { note })}
    >
      <p>
        {task.status === 'blocked'
          ? 'It goes on where it stopped.'
          : 'A new subagent takes it up, from the present result.'}
      </p>
    </AskFirst>
  );
}

export function Drop(about: Props) {
  const { task } = about;
  const action = task.actions.find((allowed) => allowed === 'drop' || allowed === 'cancel');
  if (!action) return null;
  return (
    <AskFirst
      label="Drop"
      title={`Drop ${task.id}?`}
      verb="Drop it"
      isDestructive
      run={() => decide(about, action, `Dropped ${task.id}.`)}
    >
      <p>
        {action === 'drop'
          ? "Its commits are taken out of the plan's result. Merged tasks that build on it have to be dropped first."
          : 'It stops, and none of its work is merged. Tasks that build on it wait until you reopen it.'}
      </p>
    </AskFirst>
  );
}
