import { Link } from 'wouter';
import { paths } from '../../data/paths.ts';
import { useOperation } from '../../data/queries.ts';
import type { Schedule } from '../../data/types.ts';
import { ScheduleAction } from '../../parts/schedule-actions.tsx';
import { dayAndTime } from '../../ui/format.ts';
import { Empty, Facts, Page, Project, UnreadPage } from '../../ui/page.tsx';
import { Status, StatusSign, stateOfSlot, toneOf } from '../../ui/status.tsx';
import { When } from '../../ui/time.tsx';
export function SchedulesScreen() {
  const query = useOperation('schedules.list', { all: true });
  if (!query.data) return <UnreadPage title="Schedules" query={query} />;
  const { schedules } = query.data;
  return (
    <Page title="Schedules">
      {schedules.length === 0 && (
        <Empty icon="clock" title="No schedules yet">
          <p>A schedule starts a task, a workflow or a plan at set times. Ask your agent for one, or run:</p>
          <pre className="code">squad schedules add nightly --cron '0 3 * * *' -- workflows run review</pre>
        </Empty>
      )}
      <div className="cards">
        {schedules.map((schedule) => (
          <ScheduleCard key={schedule.id} schedule={schedule} />
        ))}
      </div>
    </Page>
  );
}

const SHOWN_SLOTS = 14;

function ScheduleCard({ schedule }: { schedule: Schedule }) {
  const { id, name, state, when, work, cwd, next, next_at, latest } = schedule;
  const slots =
    useOperation('schedules.show', { schedule: id, limit: SHOWN_SLOTS }, { version: latest, keep: true }).data?.slots ??
    [];
  return (
    <article className="card schedule" aria-label={name}>
      <div className="schedule-about">
        <div className="page-title">
          <h2>
            <Link href={paths.schedule(id)}>{name}</Link>
          </h2>
          <Status state={state} />
        </div>
        <p className="clamp">{work}</p>
        <Facts
          items={[
            <Project key="project" path={cwd} />,
            when,
            next_at && (
              <>
                Next <When at={next_at} />
              </>
            ),
          ]}
        />
        <div className="slots">
          {slots.map((slot) => (
            <span key={slot.due_at} title={dayAndTime(slot.due_at)} className={`slot ${toneOf(stateOfSlot(slot))}`}>
              <StatusSign state={stateOfSlot(slot)} />
            </span>
          ))}
          {next.map((at) => (
            <span key={at} className="slot coming" title={dayAndTime(at)} />
          ))}
        </div>
      </div>
      <div className="actions">
        <ScheduleAction schedule={schedule} action="pause" />
        <ScheduleAction schedule={schedule} action="resume" />
        <ScheduleAction schedule={schedule} action="run" />
      </div>
    </article>
  );
}
