/** Each thing that needs the person, with its action in place. */

import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Need } from '../data/inbox.ts';
import { pathOfJob, paths } from '../data/paths.ts';
import { squad } from '../data/squad.ts';
import type { Inbox, Plan, TaskSummary } from '../data/types.ts';
import { Action } from '../ui/action.tsx';
import { counted, firstLine, nameOfJob, spent } from '../ui/format.ts';
import type { IconName } from '../ui/icon.tsx';
import { Icon } from '../ui/icon.tsx';
import { Words } from '../ui/notice.tsx';
import { Facts, Project } from '../ui/page.tsx';
import type { Tone } from '../ui/status.tsx';
import { When } from '../ui/time.tsx';
import { JobActions } from './job-actions.tsx';
import { Question } from './question.tsx';
import { ScheduleAction } from './schedule-actions.tsx';
import { Accept, Reopen } from './task-actions.tsx';
import { Apply } from './worktree-actions.tsx';

const WISHES = {
  question: 'asks',
  permission: 'wants permission',
  plan: 'has a plan to approve',
  terminal: 'is at a prompt',
};

interface CardProps {
  icon: IconName;
  tone: Tone;
  name: string;
  href?: string;
  says: string;
  facts: ReactNode[];
  text?: string;
  actions?: ReactNode;
  isWanted?: boolean;
  children?: ReactNode;
}

function Card({ icon, tone, name, href, says, facts, text, actions, isWanted, children }: CardProps) {
  return (
    <article className={`card need${isWanted ? ' wanted' : ''}`} aria-label={`${name} ${says}`}>
      <span className={`need-sign ${tone}`}>
        <Icon name={icon} />
      </span>
      <div className="need-body">
        <div className="need-head">
          <h3>
            {href ? <Link href={href}>{name}</Link> : name} <span className="need-says">{says}</span>
          </h3>
          <Facts items={facts} />
        </div>
        {text && (
          <p className="need-text clamp">
            <Words>{text}</Words>
          </p>
        )}
        {children}
      </div>
      {actions && <div className="actions">{actions}</div>}
    </article>
  );
}

const placeAndTime = (project: string, at?: string | null) => [
  <Project key="project" path={project} />,
  at && <When key="time" at={at} />,
];

const Go = ({ href, children }: { href: string; children: string }) => (
  <Link href={href} className="button primary">
    {children}
  </Link>
);

export function NeedCard({ need, isWanted }: { need: Need; isWanted: boolean }) {
  switch (need.kind) {
    case 'choice':
      return <ChoiceCard choice={need.choice} task={need.task} isWanted={isWanted} />;
    case 'task':
      return <TaskCard plan={need.plan} task={need.task} />;
    case 'failure':
      return <FailureCard job={need.job} />;
    case 'work':
      return <WorkCard worktrees={need.worktrees} />;
    case 'plan':
      return <PlanCard plan={need.plan} />;
    case 'schedule':
      return <ScheduleCard schedule={need.schedule} />;
  }
}

function ChoiceCard({
  choice,
  task,
  isWanted,
}: {
  choice: Inbox['choices'][number];
  task?: string;
  isWanted: boolean;
}) {
  const { kind, alias, workflow, job_id, project, created_at } = choice;
  return (
    <Card
      icon={kind === 'permission' ? 'lock' : 'question'}
      tone="warn"
      name={task ?? alias ?? workflow ?? 'Your main agent'}
      href={job_id ? paths.job(job_id) : undefined}
      says={WISHES[kind]}
      facts={placeAndTime(project, created_at)}
      isWanted={isWanted}
    >
      <Question choice={choice} />
    </Card>
  );
}

function TaskCard({ plan, task }: { plan: Plan; task: TaskSummary }) {
  const isBlocked = task.status === 'blocked';
  const href = paths.task(plan.id, task.id);
  return (
    <Card
      icon={isBlocked ? 'alert' : 'diff'}
      tone={isBlocked ? 'bad' : 'busy'}
      name={`${plan.name}:${task.id}`}
      href={href}
      says={isBlocked ? 'is blocked' : 'waits for your review'}
      facts={[...placeAndTime(plan.repository), task.cli, spent(task.usage)]}
      text={task.blocker ?? task.title}
      actions={
        <>
          {isBlocked ? (
            <Reopen plan={plan} task={task} />
          ) : (
            <Accept plan={plan} task={task} commit={task.commit} look="usual" />
          )}
          <Go href={href}>{isBlocked ? 'Look' : 'Review'}</Go>
        </>
      }
    />
  );
}

function FailureCard({ job }: { job: Inbox['failed'][number] }) {
  return (
    <Card
      icon="cross"
      tone="bad"
      name={nameOfJob(job)}
      href={pathOfJob(job)}
      says={job.state === 'timeout' ? 'ran out of time' : 'has failed'}
      facts={[...placeAndTime(job.project, job.finished_at), job.cli, spent(job.usage)]}
      text={job.error?.message}
      actions={
        <>
          <Action look="plain" run={() => squad.call('jobs.markSeen', { job_ids: [job.job_id] })}>
            Dismiss
          </Action>
          <JobActions job={job} />
        </>
      }
    />
  );
}

function WorkCard({ worktrees }: { worktrees: Inbox['worktrees'] }) {
  const {
    subagent_id: id,
    alias,
    cli,
    task,
    project,
    last_seen_at,
    notices,
  } = worktrees[0] as Inbox['worktrees'][number];
  if (worktrees.length > 1)
    return (
      <Card
        icon="compare"
        tone="busy"
        name={counted(worktrees.length, 'attempt')}
        href={paths.compare(id)}
        says="are ready to compare"
        facts={[
          ...placeAndTime(project, last_seen_at),
          [...new Set(worktrees.map((worktree) => worktree.cli))].join(', '),
        ]}
        text={firstLine(task)}
        actions={<Go href={paths.compare(id)}>Compare</Go>}
      />
    );
  return (
    <Card
      icon="diff"
      tone="busy"
      name={alias}
      href={paths.subagent(id)}
      says="has changes to review"
      facts={[...placeAndTime(project, last_seen_at), cli]}
      text={[firstLine(task), ...notices].join('\n')}
      actions={
        <>
          <Apply owner={{ id, alias }} project={project} look="usual" />
          <Go href={paths.review(id)}>Review</Go>
        </>
      }
    />
  );
}

function PlanCard({ plan }: { plan: Plan }) {
  return (
    <Card
      icon="plan"
      tone="good"
      name={plan.name}
      href={paths.plan(plan.id)}
      says="is ready to ship"
      facts={[...placeAndTime(plan.repository, plan.updated_at), spent(plan.usage)]}
      text={`${counted(plan.counts.done ?? 0, 'task')} done, on the branch ${plan.branch}.`}
      actions={<Go href={paths.result(plan.id)}>Review and ship</Go>}
    />
  );
}

function ScheduleCard({ schedule }: { schedule: Inbox['schedules'][number] }) {
  const isPaused = schedule.state === 'paused';
  return (
    <Card
      icon="clock"
      tone="warn"
      name={schedule.name}
      href={paths.schedule(schedule.id)}
      says={isPaused ? 'is paused' : 'could not start'}
      facts={placeAndTime(schedule.cwd)}
      text={schedule.summary}
      actions={<ScheduleAction schedule={schedule} action={isPaused ? 'resume' : 'run'} />}
    />
  );
}
