/** What can be done with a job, as far as Squad says that it can be done now. */
import { Link } from 'wouter';
import { pathOfJob, paths } from '../data/paths.ts';
import { squad } from '../data/squad.ts';
import type { JobSummary } from '../data/types.ts';
import { Action, AskFirst } from '../ui/action.tsx';
import { counted, firstLine, nameOfJob, spent } from '../ui/format.ts';
import { Project, Row } from '../ui/page.tsx';
import { Elapsed, When } from '../ui/time.tsx';
import { tell } from '../ui/toasts.tsx';

export function JobActions({ job, onRetried }: { job: JobSummary; onRetried?(job: JobSummary): void }) {
  const { job_id, actions, state } = job;
  const name = nameOfJob(job);
  async function retry() {
    const again = await squad.call('jobs.retry', { job_id });
    tell(`${name} tries again.`);
    onRetried?.(again);
  }
  return (
    <>
      {job.retried_by && (
        <Link href={paths.job(job.retried_by)} className="button plain">
          See its retry
        </Link>
      )}
      {actions.includes('retry') && !job.retried_by && (
        <Action run={retry}>{state === 'delayed' ? 'Try now' : 'Retry'}</Action>
      )}
      {actions.includes('cancel') && (
        <AskFirst
          label="Cancel"
          title={`Cancel this ${job.kind === 'workflow' ? 'run' : job.kind} of ${name}?`}
          verb="Cancel it"
          isDestructive
          run={() => squad.call('jobs.cancel', { job_id })}
        >
          <p>It stops, with all that it has handed out. Files that it has changed stay as they are.</p>
        </AskFirst>
      )}
    </>
  );
}

/** What Squad itself does for a task has only the task's name to show. */
const KINDS: Record<string, string> = { check: 'Check · ', integrate: 'Merge · ' };

export function JobRow({ job }: { job: JobSummary & { project: string } }) {
  const { state, prompt, reason, error, cli, usage, project, started_at, finished_at, created_at, step_counts } = job;
  const why = error?.message ?? (state === 'delayed' && reason);
  return (
    <Row
      href={pathOfJob(job)}
      state={state}
      name={nameOfJob(job)}
      text={`${KINDS[job.kind] ?? ''}${firstLine(why || prompt.slice(job.workflow?.length))}`}
      facts={[
        <Project key="project" path={project} />,
        cli ?? (step_counts && counted(step_counts.total, 'step')),
        spent(usage),
        state === 'running' && started_at ? (
          <Elapsed key="time" from={started_at} />
        ) : (
          <When key="time" at={(state === 'delayed' && job.retry_at) || finished_at || created_at} />
        ),
      ]}
    />
  );
}
