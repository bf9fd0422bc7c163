/** The attempts at one task, side by side. */

import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import type { ResultOf } from '../../data/squad.ts';
import { squad } from '../../data/squad.ts';
import { useStored } from '../../data/stored.ts';
import { DiffView } from '../../diff/diff-view.tsx';
import { Size } from '../../diff/lines.tsx';
import { sizeOf } from '../../diff/parse.ts';
import { usePinned } from '../../diff/pinned.ts';
import { Checks } from '../../parts/checks.tsx';
import { JobActions } from '../../parts/job-actions.tsx';
import { applyWork, discardWork } from '../../parts/worktree-actions.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { AskFirst, Button } from '../../ui/action.tsx';
import { Checkbox } from '../../ui/fields.tsx';
import { counted, duration, firstLine, spent } from '../../ui/format.ts';
import type { Trouble } from '../../ui/notice.tsx';
import { Notice, Problem } from '../../ui/notice.tsx';
import { Facts, Page, Project, Unread, UnreadPage } from '../../ui/page.tsx';
import { Status } from '../../ui/status.tsx';
import { tell } from '../../ui/toasts.tsx';

type Attempt = ResultOf<'subagents.compare'>['attempts'][number];

export function CompareScreen({ id }: { id: string }) {
  const query = useOperation('subagents.compare', { subagent_id: id });
  if (!query.data) return <UnreadPage title="Compare" query={query} />;
  const { task, project, attempts } = query.data;
  return (
    <Page
      title={`Compare ${counted(attempts.length, 'attempt')}`}
      facts={[<Project key="project" path={project} />, firstLine(task)]}
      layout="wide"
    >
      <div className="attempts">
        {attempts.map((attempt) => (
          <Column key={attempt.subagent.id} attempt={attempt} all={attempts} project={project} />
        ))}
      </div>
    </Page>
  );
}

function Column({ attempt, all, project }: { attempt: Attempt; all: Attempt[]; project: string }) {
  const { subagent, job, work, reply, checks, checks_outdated, worked_ms } = attempt;
  const { id, alias, cli_type, model, usage, actions, worktree } = subagent;
  const query = useOperation(
    'subagents.diff',
    { subagent_id: id },
    { version: worktree?.diff_artifact_id, enabled: actions.includes('diff') },
  );
  const { shown, files, catchUp } = usePinned(query.data, ({ tree }) => tree);
  const passed = checks.filter(({ result }) => result === 'pass').length;
  const isLeast = (measure: (one: Attempt) => number | undefined) => {
    const rivals = all.filter((one) => one.job?.state === 'completed');
    const own = measure(attempt);
    return (
      rivals.length > 1 &&
      rivals.includes(attempt) &&
      own &&
      rivals.every((one) => one === attempt || own < (measure(one) ?? 0))
    );
  };
  return (
    <article className="card attempt" data-work={work} aria-label={alias}>
      <div className="attempt-head">
        <div className="grow">
          <h2>
            <Link href={paths.subagent(id)}>{alias}</Link>
          </h2>
          <Facts items={[cli_type, model]} />
        </div>
        <Status state={work === 'waiting' || work === 'none' ? (job?.state ?? 'todo') : work} />
      </div>
      <dl className="measures">
        <Measure name="Checks">
          {checks.length === 0 ? (
            'None'
          ) : (
            <span className={checks_outdated ? 'warn' : passed === checks.length ? 'good' : 'bad'}>
              {checks_outdated ? 'Outdated' : `${passed} of ${checks.length} pass`}
            </span>
          )}
        </Measure>
        <Measure name="Size">
          {counted(shown ? files.length : (worktree?.changed_files.length ?? 0), 'file')} <Size {...sizeOf(files)} />
        </Measure>
        <Measure name="Time">
          {duration(worked_ms)} {isLeast((one) => one.worked_ms) ? <span className="tag">Fastest</span> : null}
        </Measure>
        <Measure name="Cost">
          {spent(usage) || 'Unknown'}{' '}
          {isLeast((one) => one.subagent.usage.cost_usd) ? <span className="tag">Cheapest</span> : null}
        </Measure>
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
        {reply && <Markdown>{reply}</Markdown>}
        <Checks runs={checks} isFolded />
      </div>
      <div className="attempt-diff">
        {work === 'discarded' ? null : files.length > 0 ? (
          <DiffView label={`The diff of ${alias}`} files={files} layout="unified" />
        ) : (
          (query.isLoading || query.error) && <Unread query={query} />
        )}
      </div>
    </article>
  );
}

function Measure({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** The others are dropped only once the one has been applied. */
function Keep({ kept, all, project, tree }: { kept: Attempt; all: Attempt[]; project: string; tree?: string }) {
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
    await squad.call('jobs.markSeen', { job_ids: all.flatMap(({ job }) => job?.job_id ?? []) });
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
