/** Every job, newest first. Only the part in view is read and drawn. */

import { useRef, useState } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { Link } from 'wouter';
import { useOperation } from '../../data/queries.ts';
import type { JobSummary } from '../../data/types.ts';
import { JobRow } from '../../parts/job-actions.tsx';
import { Segments } from '../../ui/fields.tsx';
import { counted } from '../../ui/format.ts';
import { Empty, Page, Unread } from '../../ui/page.tsx';
import { useParameter } from '../../ui/parameter.ts';

const FILTERS = { all: 'All', running: 'Running', parked: 'Asking', failed: 'Failed', completed: 'Done' };
/** The list is read in windows that reach this far to each side, and move in steps of half that. */
const RADIUS = 80;

export function JobsScreen() {
  const [filter, setFilter] = useParameter<keyof typeof FILTERS>('state', 'all', Object.keys(FILTERS));
  return (
    <Page
      title="Jobs"
      layout="fill"
      actions={<Segments label="State" value={filter} onChange={setFilter} options={FILTERS} />}
    >
      <List key={filter} state={filter === 'all' ? undefined : filter} />
    </Page>
  );
}

function List({ state }: { state?: JobSummary['state'] }) {
  const [index, setIndex] = useState(0);
  const list = useRef<VirtualizerHandle>(null);
  const query = useOperation('jobs.browse', { all: true, state, index, radius: RADIUS }, { keep: true });
  if (!query.data) return <Unread query={query} />;
  const { items, first, total } = query.data;
  if (total === 0)
    return (
      <Empty icon="list" title={state ? 'No job is in this state' : 'No jobs yet'}>
        <Link href="/start">Start a task</Link>
      </Empty>
    );
  const follow = (offset: number) =>
    setIndex(Math.round((list.current?.findItemIndex(offset) ?? 0) / (RADIUS / 2)) * (RADIUS / 2));
  return (
    <>
      <div className="rows long">
        <Virtualizer ref={list} data={{ length: total }} onScroll={follow}>
          {(_, at) => {
            const job = items[at - first];
            return job ? <JobRow job={job} /> : <div className="row unloaded" />;
          }}
        </Virtualizer>
      </div>
      <p className="list-foot muted small">{counted(total, 'job')}</p>
    </>
  );
}
