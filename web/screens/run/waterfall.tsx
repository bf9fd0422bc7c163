/** A run's steps by phase, each as a bar in time: solid while it worked, hatched while it waited. */

import { useMemo } from 'react';
import { Virtualizer } from 'virtua';
import type { Run, Step } from '../../data/types.ts';
import { counted, duration } from '../../ui/format.ts';
import { Empty } from '../../ui/page.tsx';
import { StatusSign, toneOf } from '../../ui/status.tsx';
import { useNow } from '../../ui/time.tsx';

type Line = { phase: string; steps: Step[] } | Step;

function linesOf({ steps, phases }: Run): Line[] {
  const byPhase = new Map<string, Step[]>();
  for (const step of steps) {
    const own = byPhase.get(step.phase ?? '') ?? [];
    byPhase.set(step.phase ?? '', own);
    own.push(step);
  }
  for (const phase of phases) byPhase.set(phase, byPhase.get(phase) ?? []);
  if (byPhase.size === 1 && byPhase.has('')) return steps;
  return [...byPhase].flatMap(([phase, own]) => [{ phase: phase || 'Outside any phase', steps: own }, ...own]);
}

export function Waterfall({ run, chosen, onChoose }: { run: Run; chosen: string; onChoose(id: string): void }) {
  const lines = useMemo(() => linesOf(run), [run]);
  const now = Math.max(useNow(), Date.now());
  const start = Date.parse(run.created_at);
  const length = Math.max(1, (run.finished_at ? Date.parse(run.finished_at) : now) - start);
  const timeOf = (at?: string | null) => (at ? Date.parse(at) : start + length);
  const bar = (from?: string, to?: string | null) => ({
    left: `${(100 * (timeOf(from) - start)) / length}%`,
    width: `${(100 * (timeOf(to) - timeOf(from))) / length}%`,
  });

  function draw(line: Line) {
    if ('steps' in line)
      return (
        <div className="phase">
          <strong className="clip">{line.phase}</strong>
          <span className="muted">{line.steps.length > 0 ? counted(line.steps.length, 'step') : 'Not reached'}</span>
        </div>
      );
    const { id, label, state, kept, started_at, finished_at, worked = [] } = line;
    return (
      <button type="button" className="step" aria-current={id === chosen} onClick={() => onChoose(id)}>
        <span className="step-name">
          <StatusSign state={state} />
          <span className="clip">{label}</span>
        </span>
        <span className="track">
          {!kept && <span className="waiting" style={bar(started_at, finished_at)} />}
          {worked.map(([from, to], at) => (
            // The last stretch of a step that is at work grows with the clock.
            <span
              key={from}
              className={`working ${toneOf(state)}`}
              style={bar(from, state === 'running' && at === worked.length - 1 ? null : to)}
            />
          ))}
        </span>
        <span className="step-time">{kept ? 'kept' : duration(timeOf(finished_at) - timeOf(started_at))}</span>
      </button>
    );
  }
  return (
    <section className="waterfall" aria-label="Steps">
      <div className="step axis">
        <span className="legend">
          <span className="swatch working good" /> Working <span className="swatch waiting" /> Waiting
        </span>
        <span className="ticks">
          {[0, 0.25, 0.5, 0.75].map((part) => (
            <span key={part}>{part ? duration(part * length) : '0'}</span>
          ))}
        </span>
        <span className="step-time">{duration(length)}</span>
      </div>
      <div className="waterfall-scroll">
        {run.steps.length === 0 ? (
          <Empty icon="list" title={run.finished_at ? 'It had no steps' : 'No step has begun yet'} />
        ) : (
          <Virtualizer data={lines}>{draw}</Virtualizer>
        )}
      </div>
    </section>
  );
}
