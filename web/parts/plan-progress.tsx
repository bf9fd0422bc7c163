import { paths } from '../data/paths.ts';
import type { Plan } from '../data/types.ts';
import { spent } from '../ui/format.ts';
import { Project, Row } from '../ui/page.tsx';
import { toneOf } from '../ui/status.tsx';
import { When } from '../ui/time.tsx';

const ORDER = ['done', 'needs_review', 'in_progress', 'blocked', 'todo'];

/** A plan's tasks as one bar, with how many are done. Those that were dropped do not count. */
export function PlanProgress({ plan: { counts } }: { plan: Plan }) {
  const total = ORDER.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
  return (
    <span className="progress">
      <span className="progress-bar" aria-hidden="true">
        {ORDER.map(
          (status) =>
            counts[status] && <span key={status} className={toneOf(status)} style={{ flex: counts[status] }} />,
        )}
      </span>
      {counts.done ?? 0} of {total} done
    </span>
  );
}

export function PlanRow({ plan }: { plan: Plan }) {
  return (
    <Row
      href={paths.plan(plan.id)}
      state={plan.state}
      name={plan.name}
      text={plan.needs_you.length > 0 ? `Needs you: ${plan.needs_you.join(', ')}` : plan.applied ? 'Shipped' : 'A plan'}
      facts={[
        <Project key="project" path={plan.repository} />,
        <PlanProgress key="progress" plan={plan} />,
        spent(plan.usage),
        <When key="time" at={plan.updated_at} />,
      ]}
    />
  );
}
