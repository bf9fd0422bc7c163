/** The attempts at one task, side by side. */
import type { CSSProperties } from 'react';
import { Link } from 'wouter';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import type { Attempt } from '../../data/types.ts';
import { DiffView } from '../../diff/diff-view.tsx';
import { usePinned } from '../../diff/pinned.ts';
import { Checks } from '../../parts/checks.tsx';
import { JobActions } from '../../parts/job-actions.tsx';
import { Question } from '../../parts/question.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { Button } from '../../ui/action.tsx';
import { counted, firstLine } from '../../ui/format.ts';
import { useIsWide } from '../../ui/media.ts';
import { Notice, Problem } from '../../ui/notice.tsx';
import { Facts, Page, Project, Unread, UnreadPage } from '../../ui/page.tsx';
import { Status, stateOfWork } from '../../ui/status.tsx';
import { Keep } from './keep.tsx';
import { measuresOf, Overview, useDiffOf } from './measures.tsx';

export function CompareScreen({ id }: { id: string }) {
  const query = useOperation('subagents.compare', { subagent_id: id });
  const isWide = useIsWide();
  if (!query.data) return <UnreadPage title="Compare" query={query} />;
  const { task, project, attempts } = query.data;
  return (
    <Page
      title={`Compare ${counted(attempts.length, 'attempt')}`}
      facts={[<Project key="project" path={project} />, firstLine(task)]}
      layout="wide"
    >
      {!isWide && <Overview attempts={attempts} />}
      <div className="attempts">
        {attempts.map((attempt) => (
          <Column key={attempt.subagent.id} attempt={attempt} all={attempts} project={project} />
        ))}
      </div>
    </Page>
  );
}

function Column({ attempt, all, project }: { attempt: Attempt; all: Attempt[]; project: string }) {
  const { subagent, job, work, reply } = attempt;
  const checks = attempt.checks?.runs ?? [];
  const { id, alias, cli_type, model, actions } = subagent;
  const query = useDiffOf(attempt);
  const { shown, files, catchUp } = usePinned(query.data, ({ tree }) => tree);
  return (
    <article id={id} className="card attempt" data-work={work} aria-label={alias}>
      <div className="attempt-head">
        <div className="grow">
          <h2>
            <Link href={paths.subagent(id)}>{alias}</Link>
          </h2>
          <Facts items={[cli_type, model]} />
        </div>
        <Status state={stateOfWork(work, job)} />
      </div>
      <dl className="measures">
        {Object.entries(measuresOf(attempt, all, shown && files)).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <div className="actions">
        {actions.includes('apply') && files.length > 0 && (
          <Keep kept={attempt} all={all} project={project} tree={shown?.tree} />
        )}
        {actions.includes('diff') && (
          <Link href={paths.review(id)} className="button usual">
            Review
          </Link>
        )}
        {job && <JobActions job={job} />}
      </div>
      <div className="attempt-about">
        {catchUp && <Notice action={<Button onClick={catchUp}>Show it</Button>}>There is a newer diff.</Notice>}
        {job?.error && checks.length === 0 && <Problem problem={job.error} />}
        {job?.choices.map((choice) => (
          <Question key={choice.choice_id} choice={choice} />
        ))}
        {reply && <Markdown>{reply}</Markdown>}
        <Checks runs={checks} isFolded />
      </div>
      <div
        className="attempt-diff"
        style={{ '--rows': files.reduce((sum, { lines }) => sum + lines.length + 3, 0) } as CSSProperties}
      >
        {work === 'discarded' ? null : files.length > 0 ? (
          <DiffView label={`The diff of ${alias}`} files={files} layout="unified" />
        ) : (
          (query.isLoading || query.error) && <Unread query={query} />
        )}
      </div>
    </article>
  );
}
