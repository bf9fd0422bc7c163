import { useState } from 'react';
import { useOperation } from '../../data/queries.ts';
import { PlanRow } from '../../parts/plan-progress.tsx';
import { Button } from '../../ui/action.tsx';
import { Empty, Page, UnreadPage } from '../../ui/page.tsx';

const PAGE = 50;

export function PlansScreen() {
  const [limit, setLimit] = useState(PAGE);
  const query = useOperation('plans.list', { all: true, limit }, { keep: true });
  if (!query.data) return <UnreadPage title="Plans" query={query} />;
  const { plans, next_cursor } = query.data;
  return (
    <Page title="Plans">
      {plans.length === 0 ? (
        <Empty icon="plan" title="No plans yet">
          <p>
            A plan is a graph of tasks, each checked and merged into one result. Ask your agent for one, or add a file:
          </p>
          <pre className="code">squad tasks add plan.yml</pre>
        </Empty>
      ) : (
        <div className="rows">
          {plans.map((plan) => (
            <PlanRow key={plan.id} plan={plan} />
          ))}
        </div>
      )}
      {next_cursor && <Button onClick={() => setLimit(limit + PAGE)}>Show older plans</Button>}
    </Page>
  );
}
