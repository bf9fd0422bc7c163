/** A stacked bar for each day. */

import { useState } from 'react';
import { useIsWide } from '../../ui/media.ts';
import { Facts } from '../../ui/page.tsx';

interface Props {
  days: string[];
  /** Each has a value for each day. */
  series: { key: string; name: string; colour: number; values: number[] }[];
  format(value: number): string;
}

/** The least of 1, 2, 4, 6, 8 and 10 times a power of ten that is no less than this, so that its half is round too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return unit * ([1, 2, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}

const nameOf = (day: string) =>
  new Date(day).toLocaleDateString(undefined, { day: 'numeric', month: 'short', timeZone: 'UTC' });

export function Chart({ days, series, format }: Props) {
  const totals = days.map((_, at) => series.reduce((sum, { values }) => sum + (values[at] ?? 0), 0));
  const top = roundUp(Math.max(...totals));
  const [pointed, setPointed] = useState<number>();
  const every = Math.ceil(days.length / (useIsWide() ? 10 : 4));
  const partsOf = (at: number) =>
    series.flatMap(({ name, values }) => (values[at] ? `${name} ${format(values[at])}` : []));
  const shown = pointed !== undefined && pointed < days.length ? pointed : days.length - 1;
  return (
    <figure className="chart">
      <div className="chart-scale" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </div>
      <div className="chart-bars">
        {days.map((day, at) => (
          <button
            key={day}
            type="button"
            aria-label={[`${nameOf(day)}: ${format(totals[at] ?? 0)}`, ...partsOf(at)].join(', ')}
            aria-current={at === shown}
            tabIndex={totals[at] ? 0 : -1}
            onPointerEnter={() => setPointed(at)}
            onFocus={() => setPointed(at)}
          >
            {series.map(
              ({ key, colour, values }) =>
                values[at] !== 0 && (
                  <span
                    key={key}
                    className={`series-${colour}`}
                    style={{ height: `${(100 * (values[at] ?? 0)) / top}%` }}
                  />
                ),
            )}
            {(days.length - 1 - at) % every === 0 && <small>{nameOf(day)}</small>}
          </button>
        ))}
      </div>
      <figcaption>
        <Facts
          items={[
            <strong key="day">{`${nameOf(days[shown] ?? '')}: ${format(totals[shown] ?? 0)}`}</strong>,
            ...partsOf(shown),
          ]}
        />
      </figcaption>
    </figure>
  );
}
