/** The review of a plan's whole result, from which it is shipped. */

import type { ReactNode } from 'react';
import { useState } from 'react';
import { Link } from 'wouter';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import { squad } from '../../data/squad.ts';
import type { Plan, Task } from '../../data/types.ts';
import { usePinned } from '../../diff/pinned.ts';
import { useComments } from '../../diff/use-comments.ts';
import { Checks } from '../../parts/checks.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { AskFirst } from '../../ui/action.tsx';
import { Segments } from '../../ui/fields.tsx';
import { counted, lastPart, shortCommit, spent } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Facts, Page, Project, Section, UnreadPage } from '../../ui/page.tsx';
import { Status, StatusSign, stateOfTask, wordsOf } from '../../ui/status.tsx';
import { tell } from '../../ui/toasts.tsx';
import { Review } from './review.tsx';
import { SendToTasks } from './send-to-tasks.tsx';

export function PlanReview({ id }: { id: string }) {
  const query = useOperation('plans.show', { plan: id, full: true });
  if (!query.data) return <UnreadPage title="Review" query={query} />;
  return <Result plan={query.data.plan} tasks={query.data.tasks as Task[]} />;
}

const mergedAt = ({ history }: Task) => history.findLast(({ status }) => status === 'done')?.at ?? '';

/** A task that was reopened is still in the result as it was last merged, unless it was dropped first. */
const isInResult = ({ history }: Task) =>
  history.findLast(({ status }) => status === 'done' || status === 'cancelled')?.status === 'done';

function Result({ plan, tasks }: { plan: Plan; tasks: Task[] }) {
  const query = useOperation('plans.diff', { plan: plan.id }, { version: [plan.base, plan.head] });
  const { shown, files, catchUp } = usePinned(query.data, ({ head }) => head);
  const comments = useComments(plan.id);
  const merged = tasks.filter(mergedAt).sort((a, b) => mergedAt(a).localeCompare(mergedAt(b)));
  const unfinished = tasks.filter(({ status }) => status !== 'done' && status !== 'cancelled');
  const checks = merged.findLast(({ status }) => status === 'done')?.evidence?.integration ?? [];

  return (
    <Page
      title="Review the result"
      trail={[[plan.name, paths.plan(plan.id)]]}
      status={<Status state={plan.applied ? 'applied' : plan.state} />}
      facts={[
        <Project key="project" path={plan.repository} />,
        plan.branch,
        shown && <code key="commit">{shortCommit(shown.head)}</code>,
        spent(plan.usage),
      ]}
      layout="fill"
    >
      <Review
        query={query}
        files={files}
        catchUp={catchUp}
        comments={comments}
        nothing="No task has been merged yet"
        actions={
          <>
            <SendToTasks plan={plan} merged={merged.filter(isInResult)} files={files} comments={comments} />
            {shown && plan.head !== plan.base && <Ship plan={plan} head={shown.head} unfinished={unfinished} />}
          </>
        }
      >
        {plan.draft_url && <Markdown>{`The draft is at <${plan.draft_url}>`}</Markdown>}
        <Section title="Checks at the last merge">
          {checks.length > 0 ? (
            <Checks runs={checks} />
          ) : (
            <p className="muted">None has been run on the combination.</p>
          )}
        </Section>
        <Section title="Tasks" count={tasks.length}>
          <ul className="criteria">
            {tasks.map((task) => (
              <li key={task.id}>
                <StatusSign state={stateOfTask(task)} />
                <div>
                  <Link href={paths.task(plan.id, task.id)}>{task.title}</Link>
                  <Facts items={factsOf(task)} />
                </div>
              </li>
            ))}
          </ul>
        </Section>
      </Review>
    </Page>
  );
}

function factsOf({ evidence, changed_files }: Task): ReactNode[] {
  const { score } = evidence?.review ?? {};
  return [
    changed_files.length > 0 && counted(changed_files.length, 'file'),
    evidence && evidence.checks.length > 0 && `Checks: ${wordsOf(evidence.result).toLowerCase()}`,
    score && score.maximum > 0 && `${score.points} of ${score.maximum} points`,
  ];
}

const WAYS = {
  apply: ['Apply', 'The changes go into your checkout, uncommitted.'],
  commit: ['Commit', 'The changes go onto your branch, as one commit for each task.'],
  draft: ['Draft PR', 'The result is pushed, and opened as a draft pull request. Your checkout stays as it is.'],
} as const;

/** `head` is the commit on screen. Squad refuses to ship any other. */
function Ship({ plan, head, unfinished }: { plan: Plan; head: string; unfinished: Task[] }) {
  const [way, setWay] = useState<keyof typeof WAYS>('apply');
  const [reopened, lacking] = [true, false].map((isIn) =>
    unfinished.flatMap((task) => (isInResult(task) === isIn ? task.id : [])).join(', '),
  );
  async function ship() {
    const how = { commit: way === 'commit', draft_pr: way === 'draft' };
    const { status, commits = [], url, notices } = await squad.call('plans.apply', { plan: plan.id, head, ...how });
    const place = lastPart(plan.repository);
    if (url) tell(`The draft is at ${url}`, notices);
    else if (commits.length > 0) tell(`Made ${counted(commits.length, 'commit')} in ${place}.`, notices);
    else tell(status === 'applied' ? `Applied ${plan.name} to ${place}.` : `${place} already has it all.`, notices);
  }
  return (
    <AskFirst
      label={`Ship ${shortCommit(head)}`}
      look={plan.applied ? 'usual' : 'primary'}
      title={`Ship ${plan.name} at ${shortCommit(head)}?`}
      verb="Ship"
      run={ship}
    >
      <Segments
        label="How"
        value={way}
        onChange={setWay}
        options={{ apply: WAYS.apply[0], commit: WAYS.commit[0], draft: WAYS.draft[0] }}
      />
      <p>{WAYS[way][1]}</p>
      {lacking && <Notice>{`These are not in it yet: ${lacking}.`}</Notice>}
      {reopened && <Notice>{`These were reopened, and go along as they were last merged: ${reopened}.`}</Notice>}
    </AskFirst>
  );
}
