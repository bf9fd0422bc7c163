/**
 * A plan that has gone as far as it can alone. `rows` and `json` are done, `csv` waits to be accepted, `archive` is
 * blocked, and `route` and `docs` wait for those.
 */

import { SHOP_API } from '../repositories/shop-api.ts';
import { EXPORT_FILES } from './plan-files.ts';
import { create, edit, read, type Scene, spend, WAIT_MS, wentWrong } from './scene.ts';

const PLAN = 'order-export';
const CSV_TITLE = 'Write rows as CSV';

const TASKS = [
  {
    id: 'rows',
    title: 'Turn orders into flat rows',
    objective: 'Add toRows(orders), which gives one row for each item of each order.',
    acceptance: ['Each item gives one row', 'No orders give no rows'],
    checks: ['node --check src/export/rows.js'],
  },
  {
    id: 'csv',
    title: CSV_TITLE,
    objective: 'Add toCsv(rows), with tests.',
    acceptance: ['The first line names the columns', 'Commas, quotes and line breaks in a cell survive'],
    depends_on: ['rows'],
    scope: ['src/export/csv.js', 'test/csv.test.js'],
    checks: ['node test/csv.test.js'],
    reviewer: { cli: 'mock-b' },
    accept: 'manual' as const,
  },
  {
    id: 'json',
    title: 'Write rows as JSON lines',
    objective: 'Add toJsonLines(rows).',
    acceptance: ['Each row is one line'],
    depends_on: ['rows'],
    cli: 'mock-c',
  },
  {
    id: 'archive',
    title: 'Expire old exports',
    objective: 'Add isExpired(file), which says when an export should be deleted.',
    acceptance: ['An export is kept for as long as the retention policy says'],
    cli: 'mock-b',
  },
  {
    id: 'route',
    title: 'Add the export route',
    objective: 'Serve GET /orders/export in both formats.',
    acceptance: ['An unknown format is refused with the valid ones'],
    depends_on: ['csv', 'json'],
    checks: ['node src/routes.js'],
  },
  {
    id: 'docs',
    title: 'Document the export',
    objective: 'Describe the route, its formats and how long exports are kept.',
    acceptance: ['Both formats are named'],
    depends_on: ['route', 'archive'],
  },
];

const VERDICT = {
  verdict: 'pass',
  summary: 'Quoting is right and tested. Consider guarding against cells that a spreadsheet would run as formulas.',
  answers: [
    ...['A1', 'A2', 'R1', 'R2', 'R3', 'R4', 'R6'].map((id) => ({ id, result: 'pass' })),
    { id: 'R5', result: 'partial', note: 'A customer name that begins with = is written as it is.' },
    { id: 'R7', result: 'not_applicable' },
  ],
};

const ROUTE = `  'GET /orders/export': ({ query }) => {
    if (!Object.hasOwn(FORMATS, query.format)) throw new Error('The format is csv or json');
    return FORMATS[query.format](toRows(orders));
  },
  'POST /orders'`;

const ROUTE_IMPORTS = `import { toCsv } from './export/csv.js';
import { toJsonLines } from './export/json.js';
import { toRows } from './export/rows.js';

const FORMATS = { csv: toCsv, json: toJsonLines };
const orders`;

const packetOf = (id: string) => `## Task ${PLAN}:${id}\n`;
const add = (path: keyof typeof EXPORT_FILES) => create(path, EXPORT_FILES[path]);
const asJson = (value: object) => `\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;

function report(outcome: 'done' | 'blocked', summary: string, dollars: number): string[] {
  return [
    `say ${summary}\n\n${asJson({ outcome, summary })}`,
    ...spend(dollars, Math.round(12_000 + dollars * 40_000)),
  ];
}

export const plan: Scene = {
  cues: () => ({
    [`Review the task "${CSV_TITLE}"`]: [
      read(EXPORT_FILES, 'src/export/csv.js'),
      `say ${asJson(VERDICT)}`,
      ...spend(0.16, 15_500),
    ],
    [packetOf('rows')]: [
      read(SHOP_API, 'src/checkout.js'),
      add('src/export/rows.js'),
      ...report('done', 'Added toRows, which gives one row for each item.', 0.25),
    ],
    [packetOf('csv')]: [
      read(EXPORT_FILES, 'src/export/rows.js'),
      add('src/export/csv.js'),
      add('test/csv.test.js'),
      ...report('done', 'Added toCsv. A cell is quoted only if it has a comma, a quote or a line break.', 0.41),
    ],
    [packetOf('json')]: [add('src/export/json.js'), ...report('done', 'Added toJsonLines.', 0.09)],
    [packetOf('archive')]: [
      'tool Grep retention | No matches',
      add('src/export/archive.js'),
      ...report(
        'blocked',
        'The repository has no retention policy, and exports hold customer names. I drafted isExpired with 30 days, which someone has to confirm.',
        0.14,
      ),
    ],
    'Go on with the task.': report('done', 'I went on as drafted, and the criteria are met.', 0.05),
    [packetOf('route')]: [
      read(SHOP_API, 'src/routes.js'),
      edit('src/routes.js', '\nconst orders', ROUTE_IMPORTS),
      edit('src/routes.js', "  'POST /orders'", ROUTE),
      'sleep 2000',
      ...report('done', 'GET /orders/export serves both formats, and refuses any other.', 0.33),
    ],
    [packetOf('docs')]: ['sleep 1500', add('docs/export.md'), ...report('done', 'Added docs/export.md.', 0.12)],
  }),
  async play({ shop, signal }) {
    const defaults = { cli: 'mock', accept: 'checks' as const };
    const { plan } = await shop.plans.add({ plan: PLAN, defaults, tasks: TASKS });
    const { tasks } = await shop.plans.show({ plan: plan.id, until: 'rest', wait_ms: WAIT_MS }, { signal });
    const csv = tasks.find(({ id }) => id === 'csv');
    if (csv?.status === 'needs_review') return;
    const blockers = tasks.flatMap(({ id, blocker }) => (id === 'archive' ? [] : (blocker ?? [])));
    throw wentWrong('plan stopped early', blockers.join(' '));
  },
};
