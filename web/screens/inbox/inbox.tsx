/** The first page: what needs the person, what runs, and what has finished since they last looked. */

import { useState } from 'react';
import { Link } from 'wouter';
import { needsOf, useInbox } from '../../data/inbox.ts';
import { useOperation } from '../../data/queries.ts';
import { draftsNamed, useDraft } from '../../data/stored.ts';
import type { Inbox, Plan } from '../../data/types.ts';
import { JobRow } from '../../parts/job-actions.tsx';
import { NeedCard } from '../../parts/need-cards.tsx';
import { PlanRow } from '../../parts/plan-progress.tsx';
import { Button } from '../../ui/action.tsx';
import { counted, dayAndTime, spent } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Empty, Page, Section, UnreadPage } from '../../ui/page.tsx';
import { useParameter } from '../../ui/parameter.ts';
import { Welcome } from './welcome.tsx';

/** Each card has its own form and dialogs, so a flood of them comes a page at a time. */
const CARDS = 25;

export function InboxScreen() {
  const { query, clear } = useInbox();
  const status = useOperation('status', {}).data;
  const everJobs = useOperation('jobs.browse', { all: true, radius: 1 }).data?.total;
  const [wanted] = useParameter<string>('choice', '');
  const [cards, setCards] = useState(CARDS);
  const inbox = query.data;
  if (!inbox) return <UnreadPage title="Inbox" query={query} />;

  // The question that a notification led to comes first.
  const needs = needsOf(inbox).sort((a, b) => Number(b.id === wanted) - Number(a.id === wanted));
  const listed = new Set(needs.map(({ id }) => id));
  const plans = inbox.plans.map(({ plan }) => plan).filter(({ id }) => !listed.has(id));
  const openPlans = plans.filter(({ state }) => state !== 'done');
  const donePlans = plans.filter(({ state }) => state === 'done');
  const running = [...inbox.unfinished, ...inbox.delayed];
  const finished = [
    ...inbox.completed,
    ...inbox.failed.filter(({ job_id }) => !listed.has(job_id)),
    ...inbox.cancelled,
  ].sort((a, b) => (b.finished_at ?? '').localeCompare(a.finished_at ?? ''));
  const unlisted = (...names: ('unfinished' | 'delayed' | 'completed' | 'failed' | 'cancelled' | 'worktrees')[]) =>
    names.reduce((sum, name) => sum + (inbox.totals[name] ?? 0) - inbox[name].length, 0);
  const [moreRunning, moreFinished] = [unlisted('unfinished', 'delayed'), unlisted('completed', 'failed', 'cancelled')];

  if (everJobs === 0 && needs.length + plans.length === 0)
    return (
      <Page title="Inbox">
        <Welcome />
      </Page>
    );
  return (
    <Page title="Inbox" layout="wide">
      {status?.workers.length === 0 && <Notice>No worker is running, so jobs wait. Run `squad up`.</Notice>}
      {inbox.failing_receivers.map(({ receiver, reason }) => (
        <Notice key={receiver}>{`Notifications do not reach ${receiver}: ${reason}`}</Notice>
      ))}
      {wanted && !listed.has(wanted) && <Notice tone="good">That question no longer waits for an answer.</Notice>}

      {draftsNamed('answer:').map(
        (name) => !listed.has(name.slice('answer:'.length)) && <UnsentAnswer key={name} name={name} />,
      )}
      <div className="inbox">
        <Section title="Needs you" count={needs.length}>
          {needs.length === 0 && <Empty icon="check" title="Nothing needs you" />}
          <div className="cards">
            {needs.slice(0, cards).map((need) => (
              <NeedCard key={need.id} need={need} isWanted={need.id === wanted} />
            ))}
          </div>
          {needs.length > cards && <Button onClick={() => setCards(cards + CARDS)}>Show more</Button>}
          {unlisted('worktrees') > 0 && (
            <p className="muted small">{counted(unlisted('worktrees'), 'older worktree')} will follow.</p>
          )}
        </Section>

        <div className="inbox-rest">
          {running.length + openPlans.length > 0 && (
            <Section title="Under way" count={running.length + openPlans.length + moreRunning}>
              {inbox.paused.map(({ cli, until }) => (
                <Notice key={cli + until}>{`${cli} is paused until ${dayAndTime(until)}.`}</Notice>
              ))}
              <Rows plans={openPlans} jobs={running} more={moreRunning} />
            </Section>
          )}

          <Section
            title="Finished"
            count={finished.length + donePlans.length + moreFinished}
            aside={
              <>
                <span>
                  {spent(inbox.usage) && `${spent(inbox.usage)} `}since {dayAndTime(inbox.since)}
                </span>
                {finished.length + donePlans.length > 0 && (
                  <Button look="plain" onClick={clear}>
                    Clear
                  </Button>
                )}
              </>
            }
          >
            {finished.length + donePlans.length > 0 ? (
              <Rows plans={donePlans} jobs={finished} more={moreFinished} />
            ) : (
              <p className="muted">
                Nothing since your last visit. <Link href="/jobs">Jobs</Link> has all earlier work.
              </p>
            )}
          </Section>
        </div>
      </div>
    </Page>
  );
}

function Rows({ plans, jobs, more }: { plans: Plan[]; jobs: Inbox['completed']; more: number }) {
  return (
    <div className="rows">
      {plans.map((plan) => (
        <PlanRow key={plan.id} plan={plan} />
      ))}
      {jobs.map((job) => (
        <JobRow key={job.job_id} job={job} />
      ))}
      {more > 0 && (
        <Link href="/jobs" className="row muted">
          And {more.toLocaleString('en')} more
        </Link>
      )}
    </div>
  );
}

/** Words that were typed for a question which was then settled elsewhere. */
function UnsentAnswer({ name }: { name: string }) {
  const { text, set } = useDraft(name);
  return (
    text && (
      <Notice tone="quiet" action={<Button onClick={() => set('')}>Discard</Button>}>
        <strong>A question was settled before you sent this answer:</strong>
        <p>{text}</p>
      </Notice>
    )
  );
}
