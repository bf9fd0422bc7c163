/** What has been spent by day, CLI and project, and which CLIs are paused. */

import { useOperation } from '../../data/queries.ts';
import { Segments } from '../../ui/fields.tsx';
import { compact, dayAndTime, dollars, lastPart, tokensOf } from '../../ui/format.ts';
import { Empty, Facts, Page, Section, UnreadPage } from '../../ui/page.tsx';
import { useParameter } from '../../ui/parameter.ts';
import { StatusSign } from '../../ui/status.tsx';
import { useNow, When } from '../../ui/time.tsx';
import { Chart } from './chart.tsx';

const RANGES = { '7': '7 days', '14': '14 days', '30': '30 days' };
const GROUPS = { cli: 'By CLI', project: 'By project' };
const MEASURES = { cost: 'Cost', tokens: 'Tokens' };
/** The chart has this many colours. The smaller rest shares the last. */
const COLOURS = 6;

export function UsageScreen() {
  const [range, setRange] = useParameter<keyof typeof RANGES>('days', '14', Object.keys(RANGES));
  const [group, setGroup] = useParameter<keyof typeof GROUPS>('by', 'cli', Object.keys(GROUPS));
  const [chosen, setMeasure] = useParameter<keyof typeof MEASURES | ''>('measure', '', Object.keys(MEASURES));
  const status = useOperation('status', {}).data;
  const tz = Intl.DateTimeFormat().resolvedOptions().timeZone;
  // It reads every job of those days, so it is not read at each event.
  const minute = Math.floor(useNow() / 60_000);
  const query = useOperation('usage', { all: true, days: Number(range), tz }, { version: minute, keep: true });
  if (!query.data) return <UnreadPage title="Usage" query={query} />;

  const { days, rows } = query.data;
  const measure = chosen || (rows.length === 0 || rows.some(({ usage }) => usage.cost_usd) ? 'cost' : 'tokens');
  const sum = (some: typeof rows, what = measure) =>
    some.reduce((total, { usage }) => total + (what === 'cost' ? (usage.cost_usd ?? 0) : tokensOf(usage)), 0);
  const groups = [...new Set(rows.map((row) => row[group]))]
    .map((key) => ({ key, own: rows.filter((row) => row[group] === key) }))
    .sort((a, b) => sum(b.own) - sum(a.own))
    .map((one, at) => ({
      ...one,
      name: group === 'cli' ? one.key : lastPart(one.key),
      colour: Math.min(at, COLOURS - 1),
    }));
  const series = groups.map(({ own, ...rest }) => ({
    ...rest,
    values: days.map((day) => sum(own.filter((row) => row.day === day))),
  }));
  const today = rows.filter(({ day }) => day === days.at(-1));
  const uncosted = [...new Set(rows.filter(({ usage }) => usage.cost_usd === undefined).map(({ cli }) => cli))];
  return (
    <Page title="Usage" actions={<Segments label="Days" value={range} onChange={setRange} options={RANGES} />}>
      <dl className="totals">
        {[
          ['Today', today],
          [RANGES[range], rows],
        ].map(([name, some]) => (
          <div key={String(name)} className="card">
            <dt>{String(name)}</dt>
            <dd>{dollars(sum(some as typeof rows, 'cost'))}</dd>
            <dd className="muted small">{compact(sum(some as typeof rows, 'tokens'))} tokens</dd>
          </div>
        ))}
      </dl>
      {rows.length === 0 ? (
        <Empty icon="chart" title="Nothing was spent in these days" />
      ) : (
        <section className="card usage" aria-label="By day">
          <div className="actions">
            <Segments label="Group" value={group} onChange={setGroup} options={GROUPS} />
            <span className="grow" />
            <Segments label="Measure" value={measure} onChange={setMeasure} options={MEASURES} />
          </div>
          <Chart days={days} series={series} format={measure === 'cost' ? dollars : compact} />
          <table className="figures">
            <thead>
              <tr>
                <th>{group === 'cli' ? 'CLI' : 'Project'}</th>
                <th>Tokens</th>
                <th>Cost</th>
              </tr>
            </thead>
            <tbody>
              {groups.map(({ key, name, colour, own }) => (
                <tr key={key}>
                  <th scope="row" title={key}>
                    <span className={`swatch series-${colour}`} /> {name}
                  </th>
                  <td>{compact(sum(own, 'tokens'))}</td>
                  <td>
                    {own.some(({ usage }) => usage.cost_usd !== undefined) ? dollars(sum(own, 'cost')) : 'Not told'}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          {uncosted.length > 0 && (
            <p className="muted small">The cost lacks turns for which the CLI told none: {uncosted.join(', ')}.</p>
          )}
        </section>
      )}
      <Section title="Paused CLIs" count={status?.paused.length}>
        {status?.paused.length === 0 && <p className="muted">None has met a usage limit.</p>}
        <ul className="rows">
          {status?.paused.map(({ cli, until, cause }) => (
            <li key={cli + until} className="row">
              <StatusSign state="paused" />
              <span className="row-name">{cli}</span>
              <span className="row-text" title={cause}>
                {cause}
              </span>
              <Facts items={[`Until ${dayAndTime(until)}`, <When key="time" at={until} />]} />
            </li>
          ))}
        </ul>
      </Section>
    </Page>
  );
}
