/** The review of one task of a plan. */

import { Link } from 'wouter';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import type { Plan, Task } from '../../data/types.ts';
import { usePinned } from '../../diff/pinned.ts';
import { useComments } from '../../diff/use-comments.ts';
import { Accept, Drop, decide, Reopen } from '../../parts/task-actions.tsx';
import { shortCommit, spent } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Page, Project, UnreadPage } from '../../ui/page.tsx';
import { Status, stateOfTask } from '../../ui/status.tsx';
import { Evidence } from './evidence.tsx';
import { Review } from './review.tsx';
import { SendBack } from './send-back.tsx';

export function TaskReview({ planId, id }: { planId: string; id: string }) {
  const plan = useOperation('plans.show', { plan: planId });
  const task = useOperation('tasks.show', { plan: planId, task: id, brief: true });
  if (!plan.data || !task.data) return <UnreadPage title={id} query={plan.data ? task : plan} />;
  return <Work plan={plan.data.plan} task={task.data} />;
}

function Work({ plan, task }: { plan: Plan; task: Task }) {
  const { id, title, actions, subagent_id, blocker, job_id } = task;
  const version = [task.commit, task.status, task.diff_artifact_id];
  const query = useOperation('plans.diff', { plan: plan.id, task: id }, { version, enabled: subagent_id !== null });
  const { shown, files, catchUp } = usePinned(query.data, ({ head }) => head);
  const subject = `${plan.id}:${id}`;
  const comments = useComments(subject);
  const about = { plan, task };
  const wayBack = actions.find((action) => action === 'revise') ?? (task.status === 'done' ? 'reopen' : undefined);
  return (
    <Page
      title={title}
      trail={[[plan.name, paths.plan(plan.id)]]}
      status={<Status state={stateOfTask(task)} />}
      facts={[
        <Project key="project" path={plan.repository} />,
        title !== id && id,
        task.cli,
        shown && <code key="commit">{shortCommit(shown.head)}</code>,
        spent(task.usage),
        subagent_id && (
          <Link key="conversation" href={paths.subagent(subagent_id)}>
            Conversation
          </Link>
        ),
      ]}
      layout="fill"
    >
      <Review
        query={query}
        files={files}
        catchUp={catchUp}
        comments={comments}
        nothing={subagent_id ? 'No file has changed' : 'It has not begun'}
        notice={
          <>
            {blocker && <Notice tone="bad">{blocker}</Notice>}
            {task.asks && job_id && (
              <Notice
                action={
                  <Link href={paths.job(job_id)} className="button usual">
                    Answer
                  </Link>
                }
              >
                {task.asks}
              </Notice>
            )}
          </>
        }
        actions={
          <>
            <Drop {...about} />
            {task.status !== 'done' && <Reopen {...about} />}
            {wayBack && (
              <SendBack
                subject={subject}
                to={id}
                files={files}
                comments={comments}
                send={(note) => decide(about, wayBack, `Sent ${id} back.`, { note })}
              >
                {wayBack === 'reopen' && (
                  <p>The task is merged, so it is reopened, and a new subagent goes on from the present result.</p>
                )}
              </SendBack>
            )}
            <Accept {...about} commit={shown?.head ?? null} unsent={comments.written.length} />
          </>
        }
      >
        <Evidence task={task} />
      </Review>
    </Page>
  );
}
