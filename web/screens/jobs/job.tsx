/** One job whole: its request, its attempts, its result and its log. */

import type { ReactNode } from 'react';
import { useMemo, useState } from 'react';
import { Redirect, useLocation } from 'wouter';
import { useLog } from '../../data/log.ts';
import { pathOfJob, paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import { useSeen } from '../../data/seen.ts';
import type { JobSummary, LogEntry } from '../../data/types.ts';
import { Output } from '../../parts/checks.tsx';
import { JobActions } from '../../parts/job-actions.tsx';
import { Question } from '../../parts/question.tsx';
import { Button } from '../../ui/action.tsx';
import { dayAndTime, spent } from '../../ui/format.ts';
import { Notice, Problem } from '../../ui/notice.tsx';
import { Facts, Page, Section, Unread, UnreadPage } from '../../ui/page.tsx';
import { Status } from '../../ui/status.tsx';
import { Elapsed } from '../../ui/time.tsx';

/** Unless it `stays`, a turn or a run is shown where it is best seen. */
export function JobScreen({ id, stays }: { id: string; stays?: boolean }) {
  const summary = useOperation('jobs.skim', { job_id: id, after: Number.MAX_SAFE_INTEGER });
  const job = summary.data?.job;
  if (!job) return <UnreadPage title="Job" query={summary} />;
  if (!stays) return <Redirect to={pathOfJob(job)} replace />;
  return <Details job={job} />;
}

function Details({ job }: { job: JobSummary }) {
  const { job_id, kind, state, alias, subagent_id, parent, started_at, finished_at, error, reason } = job;
  const [, navigate] = useLocation();
  const query = useOperation('jobs.show', { job_id }, { version: state, keep: true });
  const whole = query.data;
  useSeen([job]);
  const trail: [string, string][] = [
    subagent_id && alias ? [alias, paths.subagent(subagent_id, job_id)] : ['Jobs', '/jobs'],
  ];
  if (parent)
    trail.unshift(
      parent.kind === 'plan'
        ? [`Task ${parent.task}`, paths.task(parent.id, parent.task ?? '')]
        : [`Its ${parent.kind === 'job' ? 'parent' : 'run'}`, paths.job(parent.id)],
    );
  return (
    <Page
      title={`${kind[0]?.toUpperCase()}${kind.slice(1)}`}
      trail={trail}
      status={<Status state={state} />}
      facts={[
        <code key="id">{job_id}</code>,
        job.cli,
        job.profile,
        job.host,
        started_at && <Elapsed key="time" from={started_at} to={finished_at} />,
        spent(job.usage),
      ]}
      actions={<JobActions job={job} onRetried={(again) => navigate(pathOfJob(again))} />}
    >
      {error ? <Problem problem={error} /> : reason && <Notice tone="quiet">{reason}</Notice>}
      {!whole && <Unread query={query} />}
      {whole?.choices.map((choice) => (
        <div key={choice.choice_id} className="card asking">
          <Question choice={choice} />
        </div>
      ))}
      <Text title={kind === 'command' ? 'Command' : 'Request'} text={whole?.prompt} />
      <Text title="Reply" text={kind === 'command' ? undefined : whole?.reply} />
      <Text title="Standard output" text={whole?.stdout} />
      <Text title="Standard error" text={whole?.stderr} />
      {whole && whole.history.length > 0 && (
        <Section title="Attempts" count={whole.history.length}>
          <ol className="rows">
            {whole.history.map(({ cli, end, cause, started_at, ended_at }) => (
              <li key={started_at} className="row">
                <span className="row-name">{end}</span>
                <span className="row-text">{cause}</span>
                <Facts items={[cli, <Elapsed key="time" from={started_at} to={ended_at} />, dayAndTime(started_at)]} />
              </li>
            ))}
          </ol>
        </Section>
      )}
      <WholeLog job={job} />
    </Page>
  );
}

const PAGE_CHARS = 100_000;

/** A text of any length, a page at a time. */
function Text({ title, text, aside }: { title: string; text?: string; aside?: ReactNode }) {
  const [page, setPage] = useState(0);
  if (!text) return null;
  const pages = Math.ceil(text.length / PAGE_CHARS);
  const turning = pages > 1 && (
    <>
      Part {page + 1} of {pages}
      <Button disabled={page === 0} onClick={() => setPage(page - 1)}>
        Earlier
      </Button>
      <Button disabled={page >= pages - 1} onClick={() => setPage(page + 1)}>
        Later
      </Button>
    </>
  );
  return (
    <Section
      title={title}
      aside={
        <>
          {turning}
          {aside}
        </>
      }
    >
      <Output key={page}>{text.slice(page * PAGE_CHARS, (page + 1) * PAGE_CHARS)}</Output>
    </Section>
  );
}

/** It may be tens of megabytes, so the whole is read only when asked for. */
function WholeLog({ job: { job_id, state } }: { job: JobSummary }) {
  const latest = useLog(job_id, state);
  const [isWhole, setWhole] = useState(false);
  const whole = useOperation('jobs.logs', { job_id }, { version: state, enabled: isWhole });
  const entries = whole.data?.entries ?? latest?.entries;
  const text = useMemo(() => entries?.map(plainly).join('').trim(), [entries]);
  const more = latest?.isCut && !whole.data && (
    <Button isBusy={whole.isLoading} onClick={() => setWhole(true)}>
      Load all that is kept
    </Button>
  );
  return <Text title="Log" text={text} aside={more} />;
}

function plainly(entry: LogEntry): string {
  if (entry.type === 'text') return entry.text;
  if (entry.type === 'tool_start') return `\n[${entry.name}] ${entry.summary}\n`;
  return entry.type === 'notice' ? `\n[squad] ${entry.text}\n` : entry.output && `${entry.output}\n`;
}
