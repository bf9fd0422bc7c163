/** A plan as its graph, with what it waits for and what has happened. */

import { useState } from 'react';
import { Link, useLocation } from 'wouter';
import { choiceNeeds, taskNeeds, useInbox } from '../../data/inbox.ts';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import type { InputOf } from '../../data/squad.ts';
import { squad } from '../../data/squad.ts';
import type { Plan } from '../../data/types.ts';
import { NeedCard } from '../../parts/need-cards.tsx';
import { PlanProgress } from '../../parts/plan-progress.tsx';
import { Action, AskFirst, Button } from '../../ui/action.tsx';
import { spent } from '../../ui/format.ts';
import { Facts, Page, Project, Section, UnreadPage } from '../../ui/page.tsx';
import { Status, wordsOf } from '../../ui/status.tsx';
import { When } from '../../ui/time.tsx';
import { tell } from '../../ui/toasts.tsx';
import { Graph } from './graph.tsx';

const SHOWN_EVENTS = 12;
const STEPS: Record<string, string> = {
  work: 'Work · ',
  check: 'Checks · ',
  review: 'Review · ',
  integrate: 'Merge · ',
};

export function PlanScreen({ id }: { id: string }) {
  const query = useOperation('plans.show', { plan: id });
  const choices = useInbox().query.data?.choices ?? [];
  if (!query.data) return <UnreadPage title="Plan" query={query} />;
  const { plan, tasks } = query.data;
  const own = choices.filter(({ session_id }) => session_id === plan.session_id);
  const needs = [...choiceNeeds(own, [query.data]), ...taskNeeds([query.data])];
  return (
    <Page
      title={plan.name}
      trail={[['Plans', '/plans']]}
      status={<Status state={plan.state === 'done' && plan.applied ? 'applied' : plan.state} />}
      facts={[
        <Project key="project" path={plan.repository} />,
        <PlanProgress key="progress" plan={plan} />,
        spent(plan.usage),
        plan.branch,
      ]}
      actions={<PlanActions plan={plan} />}
      layout="wide"
    >
      <Graph plan={plan} tasks={tasks} />
      {needs.length > 0 && (
        <Section title="Needs you" count={needs.length}>
          <div className="cards">
            {needs.map((need) => (
              <NeedCard key={need.id} need={need} isWanted={false} />
            ))}
          </div>
        </Section>
      )}
      <History plan={plan} />
    </Page>
  );
}

function PlanActions({ plan }: { plan: Plan }) {
  const { id, name, actions, head, base } = plan;
  const [, navigate] = useLocation();
  async function steer(action: InputOf<'plans.steer'>['action']) {
    const { summary, notices } = await squad.call('plans.steer', { plan: id, action });
    tell(summary, notices);
    if (action === 'rm') navigate('/plans');
  }
  return (
    <>
      {actions.includes('pause') && <Action run={() => steer('pause')}>Pause</Action>}
      {actions.includes('resume') && <Action run={() => steer('resume')}>Resume</Action>}
      <AskFirst label="Sync" title={`Move the result of ${name} onto your HEAD?`} verb="Sync" run={() => steer('sync')}>
        <p>Its commits are made again on top of what you have committed since it began.</p>
      </AskFirst>
      {actions.includes('cancel') ? (
        <AskFirst
          label="Cancel"
          title={`Cancel ${name}?`}
          verb="Cancel the plan"
          isDestructive
          run={() => steer('cancel')}
        >
          <p>Every unfinished task stops. What has been merged stays in the result.</p>
        </AskFirst>
      ) : (
        actions.includes('rm') && (
          <AskFirst label="Remove" title={`Remove ${name}?`} verb="Remove it" isDestructive run={() => steer('rm')}>
            <p>Squad forgets its tasks and its history.</p>
          </AskFirst>
        )
      )}
      {head !== base && (
        <Link href={paths.result(id)} className={`button ${plan.applied ? 'usual' : 'primary'}`}>
          Review and ship
        </Link>
      )}
    </>
  );
}

function History({ plan }: { plan: Plan }) {
  const events =
    useOperation('plans.log', { plan: plan.id }, { version: plan.updated_at, keep: true }).data?.events ?? [];
  const [count, setCount] = useState(SHOWN_EVENTS);
  const latest = [...events.entries()].slice(-count).reverse();
  return (
    <Section title="History" count={events.length}>
      <ol className="rows">
        {latest.map(([number, { at, task, kind, summary, actor }]) => (
          <li key={number} className="row">
            <span className="row-name">{task ?? plan.name}</span>
            <span className="row-text" title={summary}>
              {STEPS[kind]}
              {summary.replace(/^\w+(?=$|[.:])/, wordsOf)}
            </span>
            <Facts items={[actor, <When key="time" at={at} />]} />
          </li>
        ))}
      </ol>
      {events.length > count && <Button onClick={() => setCount(count + 100)}>Show earlier</Button>}
    </Section>
  );
}
