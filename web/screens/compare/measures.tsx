/** What attempts are compared by. */

import type { ReactNode } from 'react';
import { useMemo } from 'react';
import { useOperation } from '../../data/queries.ts';
import type { Attempt } from '../../data/types.ts';
import { Size } from '../../diff/lines.tsx';
import type { DiffFile } from '../../diff/parse.ts';
import { countOf, parseDiff, sizeOf } from '../../diff/parse.ts';
import { counted, duration, spent } from '../../ui/format.ts';

export function useDiffOf({ subagent: { id, worktree, actions, status } }: Attempt) {
  return useOperation(
    'subagents.diff',
    { subagent_id: id },
    { version: [worktree?.diff_artifact_id, status], keep: true, enabled: actions.includes('diff') },
  );
}

/** `files` is its diff, once that has been read. */
export function measuresOf(attempt: Attempt, all: Attempt[], files?: DiffFile[]): Record<string, ReactNode> {
  const { subagent, worked_ms, work } = attempt;
  const { runs: checks = [], outdated } = attempt.checks ?? {};
  const passed = checks.filter(({ result }) => result === 'pass').length;
  const rivals = all.filter(({ job }) => job?.state === 'completed');
  const tagIfLeast = (words: string, measure: (one: Attempt) => number | undefined) => {
    const own = rivals.length > 1 && rivals.includes(attempt) && measure(attempt);
    const isLeast = own && rivals.every((one) => one === attempt || own < (measure(one) ?? 0));
    return isLeast ? <span className="tag">{words}</span> : null;
  };
  const tone = outdated ? 'warn' : passed === checks.length ? 'good' : 'bad';
  return {
    Checks:
      checks.length === 0 ? (
        'None'
      ) : (
        <span className={tone}>{outdated ? 'Outdated' : `${passed} of ${checks.length} pass`}</span>
      ),
    Size:
      files && work !== 'discarded' ? (
        <>
          <span>{counted(countOf(files), 'file')}</span> <Size {...sizeOf(files)} />
        </>
      ) : (
        '–'
      ),
    Time: (
      <>
        {duration(worked_ms)} {tagIfLeast('Fastest', (one) => one.worked_ms)}
      </>
    ),
    Cost: (
      <>
        {spent(subagent.usage) || 'Unknown'} {tagIfLeast('Cheapest', (one) => one.subagent.usage.cost_usd)}
      </>
    ),
  };
}

/** On a phone the attempts stand below each other, so this sets their figures side by side. */
export function Overview({ attempts }: { attempts: Attempt[] }) {
  return (
    <div className="card overview">
      <table className="figures">
        <thead>
          <tr>
            {['Attempt', 'Checks', 'Size', 'Time', 'Cost'].map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {attempts.map((attempt) => (
            <OverviewRow key={attempt.subagent.id} attempt={attempt} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function OverviewRow({ attempt }: { attempt: Attempt }) {
  const { id, alias, cli_type } = attempt.subagent;
  const diff = useDiffOf(attempt).data?.diff;
  const files = useMemo(() => (diff === undefined ? undefined : parseDiff(diff)), [diff]);
  return (
    <tr>
      <th scope="row">
        <a href={`#${id}`}>{alias}</a>
        <div className="muted">{cli_type}</div>
      </th>
      {Object.entries(measuresOf(attempt, [], files)).map(([name, value]) => (
        <td key={name}>{value}</td>
      ))}
    </tr>
  );
}
