/** What speaks for and against a task's work: its checks, its reviewer's scorecard, and its own report. */

import { Link } from 'wouter';
import { paths } from '../../data/paths.ts';
import type { Task } from '../../data/types.ts';
import { Checks } from '../../parts/checks.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { Notice, Words } from '../../ui/notice.tsx';
import { Facts, Section } from '../../ui/page.tsx';
import { Status, StatusSign, wordsOf } from '../../ui/status.tsx';
import { When } from '../../ui/time.tsx';

export function Evidence({ task }: { task: Task }) {
  const { evidence, report, objective, acceptance, history, status, next_action } = task;
  const runs = [...(evidence?.checks ?? []), ...(evidence?.integration ?? [])];
  return (
    <>
      {status === 'todo' && next_action && <Notice tone="quiet">{next_action}</Notice>}
      <Section title="Checks" aside={evidence && <Status state={evidence.result} />}>
        {evidence?.faults.map((fault) => (
          <Notice key={fault}>{fault}</Notice>
        ))}
        {runs.length > 0 ? <Checks runs={runs} /> : <p className="muted">None has been run.</p>}
      </Section>
      {evidence?.review && <Scorecard review={evidence.review} acceptance={acceptance} />}
      {report && (
        <Section title="Its report">
          {report.outcome === 'partial' && <Notice>It says that it has not finished.</Notice>}
          <Markdown>{report.summary}</Markdown>
          <List title="It has assumed" items={report.assumptions} />
        </Section>
      )}
      <Section title="The task">
        <Markdown>{objective}</Markdown>
        <List title="Done when" items={acceptance} />
      </Section>
      {history.length > 0 && (
        <Section title="History">
          <ol className="history">
            {history.map(({ at, status, actor, note }) => (
              <li key={at + status}>
                <Facts items={[<strong key="status">{wordsOf(status)}</strong>, actor, <When key="time" at={at} />]} />
                {note && <p className="clamp">{note}</p>}
              </li>
            ))}
          </ol>
        </Section>
      )}
    </>
  );
}

type Card = NonNullable<NonNullable<Task['evidence']>['review']>;

function Scorecard({ review, acceptance }: { review: Card; acceptance: string[] }) {
  const { result, summary, reviewer, criteria, gaps, score, unseen = [], job_id } = review;
  return (
    <Section title="Scorecard" aside={<Status state={result} />}>
      <Facts
        items={[
          score.maximum > 0 && <strong key="score">{`${score.points} of ${score.maximum} points`}</strong>,
          <Link key="reviewer" href={paths.job(job_id)}>
            {reviewer}
          </Link>,
        ]}
      />
      <Markdown>{summary}</Markdown>
      {unseen.length > 0 && <Notice>{`It was not shown all of: ${unseen.join(', ')}`}</Notice>}
      <ul className="criteria">
        {[...new Map([...criteria, ...gaps].map((answer) => [answer.id, answer])).values()].map(
          ({ id, result, note }) => (
            <li key={id}>
              <StatusSign state={result} />
              <div>
                {acceptance[Number(/^A(\d+)$/.exec(id)?.[1]) - 1] ?? `Rubric ${id}`}
                {note && <p className="muted small">{note}</p>}
              </div>
            </li>
          ),
        )}
      </ul>
    </Section>
  );
}

function List({ title, items }: { title: string; items: string[] }) {
  if (items.length === 0) return null;
  return (
    <div className="markdown">
      <p className="heading">{title}</p>
      <ul>
        {items.map((item) => (
          <li key={item}>
            <Words>{item}</Words>
          </li>
        ))}
      </ul>
    </div>
  );
}
