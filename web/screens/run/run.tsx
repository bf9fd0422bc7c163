/** A workflow's run: its steps in time, and any one of them whole. */

import { useState } from 'react';
import { Link, useLocation } from 'wouter';
import { useLog } from '../../data/log.ts';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import { useSeen } from '../../data/seen.ts';
import type { Run } from '../../data/types.ts';
import { Output } from '../../parts/checks.tsx';
import { JobActions } from '../../parts/job-actions.tsx';
import { Question } from '../../parts/question.tsx';
import { Segments } from '../../ui/fields.tsx';
import { counted, spent } from '../../ui/format.ts';
import { useIsWide } from '../../ui/media.ts';
import { Notice, Problem } from '../../ui/notice.tsx';
import { Page, Project, Section, UnreadPage } from '../../ui/page.tsx';
import { useParameter } from '../../ui/parameter.ts';
import { Status } from '../../ui/status.tsx';
import { Elapsed, When } from '../../ui/time.tsx';
import { Rerun, StepDetails, Value } from './step.tsx';
import { Waterfall } from './waterfall.tsx';

export function RunScreen({ id }: { id: string }) {
  const query = useOperation('workflows.show', { job_id: id, timing: true });
  const [chosen, choose] = useParameter<string>('step', '');
  const [, navigate] = useLocation();
  const isWide = useIsWide();
  const [pane, setPane] = useState<'steps' | 'about'>('steps');
  const run = query.data;
  useSeen(run ? [run] : []);
  if (!run) return <UnreadPage title="Run" query={query} />;

  const { workflow = 'Run', state, step_counts, created_at, finished_at, usage, choices } = run;
  const step = run.steps.find((one) => one.id === chosen);
  const aside = step ? (
    <StepDetails key={step.id} run={run} step={step} onClose={() => choose('')} />
  ) : (
    <Outcome run={run} />
  );
  return (
    <Page
      title={workflow}
      trail={[['Jobs', '/jobs']]}
      status={<Status state={choices.length > 0 ? 'parked' : state === 'parked' ? 'delayed' : state} />}
      facts={[
        <Project key="project" path={run.project} />,
        counted(step_counts?.total ?? 0, 'step'),
        step_counts?.failed ? <span key="failed" className="bad">{`${step_counts.failed} failed`}</span> : null,
        <Elapsed key="time" from={created_at} to={finished_at} />,
        spent(usage),
        <When key="began" at={created_at} />,
      ]}
      actions={
        <>
          {!isWide && !step && (
            <Segments
              label="Show"
              value={pane}
              onChange={setPane}
              options={{ steps: 'Steps', about: choices.length > 0 ? 'Question' : 'Result' }}
            />
          )}
          {finished_at ? (
            <Rerun run={run} />
          ) : (
            <JobActions job={run} onRetried={({ job_id }) => navigate(paths.run(job_id))} />
          )}
        </>
      }
      layout="fill"
    >
      <div className={`run ${isWide ? '' : step || pane === 'about' ? 'only-about' : 'only-steps'}`}>
        <Waterfall run={run} chosen={chosen} onChoose={choose} />
        <aside className="pane-about" aria-label={step ? 'The step' : 'The result'} tabIndex={0}>
          {aside}
        </aside>
      </div>
    </Page>
  );
}

function Outcome({ run }: { run: Run }) {
  const { job_id, state, choices, error, output, notices, reason, retry_of } = run;
  const log = useLog(job_id, state);
  const lines = log?.entries.map((entry) => ('text' in entry ? entry.text.trimEnd() : '')).filter(Boolean);
  return (
    <>
      {choices.map((choice) => (
        <div key={choice.choice_id} className="card asking">
          {choice.alias && <strong>{choice.alias}</strong>}
          <Question choice={choice} />
        </div>
      ))}
      {error && <Problem problem={error} />}
      {reason && !error && <Notice tone="quiet">{reason}</Notice>}
      {notices.map((notice) => (
        <Notice key={notice}>{notice}</Notice>
      ))}
      <Section title="Result">
        {output === undefined ? (
          <p className="muted">{run.finished_at ? 'It has returned nothing.' : 'It comes when the run ends.'}</p>
        ) : (
          <Value value={output} />
        )}
      </Section>
      {lines?.length ? (
        <Section title="Log">
          <Output>{lines.join('\n')}</Output>
        </Section>
      ) : null}
      {run.retried_by && <Link href={paths.run(run.retried_by)}>The run that repeats this one</Link>}
      {retry_of && <Link href={paths.run(retry_of)}>The run that this one repeats</Link>}
    </>
  );
}
