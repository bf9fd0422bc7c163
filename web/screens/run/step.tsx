/** One step's input and result, and the way to run again from it. */

import { useEffect, useRef, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import { squad } from '../../data/squad.ts';
import type { Run, Step } from '../../data/types.ts';
import { Output } from '../../parts/checks.tsx';
import { Question } from '../../parts/question.tsx';
import { CodeBlock } from '../../text/code.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { AskFirst } from '../../ui/action.tsx';
import { Checkbox } from '../../ui/fields.tsx';
import { duration, spent } from '../../ui/format.ts';
import { Icon } from '../../ui/icon.tsx';
import { useIsWide } from '../../ui/media.ts';
import { Problem } from '../../ui/notice.tsx';
import { Facts, Section, Unread } from '../../ui/page.tsx';
import { Status } from '../../ui/status.tsx';

export function StepDetails({ run, step, onClose }: { run: Run; step: Step; onClose(): void }) {
  const { id, label, kind, cli, state, usage, job_id, error, kept, started_at, finished_at, worked = [] } = step;
  const query = useOperation('workflows.step', { job_id: run.job_id, step: id }, { version: state, keep: true });
  const { input, result, cut } = query.data ?? {};
  const workedMs = worked.reduce((sum, [from = '', to = '']) => sum + Date.parse(to) - Date.parse(from), 0);
  const waitedMs = finished_at ? Date.parse(finished_at) - Date.parse(started_at) - workedMs : 0;
  const choice = run.choices.find(({ choice_id }) => choice_id === step.choice_id);
  const heading = useRef<HTMLHeadingElement>(null);
  const isWide = useIsWide();
  // On a phone the step takes the place of the list, and so of the row that had the focus.
  useEffect(() => void (isWide || heading.current?.focus()), [isWide]);
  return (
    <>
      <div className="step-head">
        <h2 ref={heading} tabIndex={-1} className="grow">
          {label}
        </h2>
        <button type="button" className="button plain square" aria-label="Close the step" onClick={onClose}>
          <Icon name="cross" />
        </button>
      </div>
      <Facts
        items={[
          <Status key="state" state={state} />,
          kind,
          cli,
          kept ? 'Kept from an earlier run' : workedMs > 0 && `Worked ${duration(workedMs)}`,
          !kept && waitedMs > 0 && `Waited ${duration(waitedMs)}`,
          usage && spent(usage),
        ]}
      />
      <div className="actions">
        {run.finished_at && <Rerun run={run} from={step} />}
        {job_id && (
          <Link href={paths.job(job_id)} className="button usual">
            {kind === 'sh' ? 'Its job' : 'Conversation'}
          </Link>
        )}
      </div>
      {choice && <Question choice={choice} />}
      {error && <Problem problem={error} />}
      {!query.data && <Unread query={query} />}
      {input && !choice && (
        <Section title="Input">
          {kind === 'sh' ? <CodeBlock code={input} language="bash" /> : <Markdown>{input}</Markdown>}
        </Section>
      )}
      {result && (
        <Section title="Result">{cut ? <Output>{result}</Output> : <Value value={JSON.parse(result)} />}</Section>
      )}
    </>
  );
}

const SHOWN_CHARS = 30_000;

export function Value({ value }: { value: unknown }) {
  if (typeof value === 'string') return <Markdown>{value}</Markdown>;
  const json = JSON.stringify(value, null, 2);
  return json.length > SHOWN_CHARS ? <Output>{json}</Output> : <CodeBlock code={json} language="json" />;
}

export function Rerun({ run, from }: { run: Run; from?: Step }) {
  const [, navigate] = useLocation();
  const [latest, setLatest] = useState(false);
  async function rerun() {
    const { job_id } = await squad.call('workflows.rerun', {
      job_id: run.job_id,
      from: from?.id,
      latest,
      background: true,
    });
    navigate(paths.run(job_id));
  }
  return (
    <AskFirst
      label={from ? 'Rerun from here' : 'Rerun'}
      look={from ? 'primary' : 'usual'}
      title={from ? `Rerun from “${from.label}”?` : `Rerun ${run.workflow}?`}
      verb="Rerun"
      run={rerun}
    >
      <p>
        {from
          ? 'A new run repeats this step, and all that began after it had ended. It keeps the other results.'
          : 'A new run keeps the results that still hold, and repeats the rest.'}
      </p>
      {run.file && (
        <Checkbox checked={latest} onChange={setLatest}>
          Read the workflow's file again
        </Checkbox>
      )}
    </AskFirst>
  );
}
