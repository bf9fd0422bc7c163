/** One schedule, with its coming slots and its past ones. */

import { Link, useLocation } from 'wouter';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import { Output } from '../../parts/checks.tsx';
import { controlSchedule, ScheduleAction } from '../../parts/schedule-actions.tsx';
import { AskFirst } from '../../ui/action.tsx';
import { compact, dayAndTime, dollars } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Facts, Page, Project, Section, UnreadPage } from '../../ui/page.tsx';
import { Status, StatusSign, stateOfSlot, wordsOf } from '../../ui/status.tsx';
import { When } from '../../ui/time.tsx';

export function ScheduleScreen({ id }: { id: string }) {
  const query = useOperation('schedules.show', { schedule: id, limit: 100 });
  const [, navigate] = useLocation();
  const schedule = query.data;
  if (!schedule) return <UnreadPage title="Schedule" query={query} />;
  const { name, state, reason, when, tz, work, cwd, next, slots, daily_budget } = schedule;
  return (
    <Page
      title={name}
      trail={[['Schedules', '/schedules']]}
      status={<Status state={state} />}
      facts={[
        <Project key="project" path={cwd} />,
        when,
        !when.includes(tz) && schedule.cron && tz,
        daily_budget?.cost_usd && `${dollars(daily_budget.cost_usd)} a day`,
        daily_budget?.tokens && `${compact(daily_budget.tokens)} tokens a day`,
      ]}
      actions={
        <>
          <AskFirst
            label="Remove"
            title={`Remove ${name}?`}
            verb="Remove it"
            isDestructive
            run={() => controlSchedule(schedule, 'rm').then(() => navigate('/schedules'))}
          >
            <p>It starts nothing more, and its list of slots goes. Work that it has started goes on.</p>
          </AskFirst>
          <ScheduleAction schedule={schedule} action="pause" />
          <ScheduleAction schedule={schedule} action="resume" />
          <ScheduleAction schedule={schedule} action="run" />
        </>
      }
    >
      {reason && <Notice>{reason}</Notice>}
      <Section title="It starts">
        <Output>{work}</Output>
      </Section>
      <Section title="Coming">
        {next.length === 0 && <p className="muted">No slot is to come.</p>}
        <ol className="rows">
          {next.map((at) => (
            <li key={at} className="row">
              <StatusSign state="todo" />
              <span className="row-name grow">{dayAndTime(at)}</span>
              <Facts items={[<When key="time" at={at} />]} />
            </li>
          ))}
        </ol>
      </Section>
      <Section title="Past" count={slots.length}>
        {slots.length === 0 && <p className="muted">It has had no slot yet.</p>}
        <ol className="rows">
          {slots.toReversed().map((slot) => (
            <li key={slot.due_at} className="row">
              <StatusSign state={stateOfSlot(slot)} />
              <span className="row-name">
                {dayAndTime(slot.due_at)}
                {slot.until && ` to ${dayAndTime(slot.until)}`}
              </span>
              <span className="row-text" title={slot.reason ?? undefined}>
                {slot.reason ?? wordsOf(stateOfSlot(slot))}
              </span>
              <Facts
                items={[
                  slot.manual && 'By hand',
                  (slot.job_id ?? slot.plan_id) && (
                    <Link key="work" href={slot.plan_id ? paths.plan(slot.plan_id) : paths.job(slot.job_id ?? '')}>
                      Its work
                    </Link>
                  ),
                ]}
              />
            </li>
          ))}
        </ol>
      </Section>
    </Page>
  );
}
