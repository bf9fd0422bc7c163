/** What has been spent, and where. */

import { z } from 'zod';
import type { Usage } from '../../../adapters/common/adapter.ts';
import { iso, SquadError, shown } from '../../base/index.ts';
import { addUsage, hasSubagent, NO_USAGE, scopeOf, usageByAttempt } from '../../model/index.ts';
import { ANYONE } from '../definition/access.ts';
import { all } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { jobsSince } from '../views/job-lists.ts';
import { projectFinder } from '../views/projects.ts';
import { project, texts, usage } from '../views/shapes.ts';

const DAY_MS = 86_400_000;

export const showUsage = operation({
  summary: 'Tokens and cost by day, CLI and project, of the jobs that are stored',
  route: 'GET /v1/usage',
  effect: 'reads',
  access: ANYONE,
  input: z.object({
    days: z.int().positive().max(366).default(14).describe('Today is the last of them'),
    tz: z.string().optional().describe("The time zone of the days. Default: this machine's"),
    all,
  }),
  output: z.object({
    days: texts.describe('As YYYY-MM-DD, oldest first'),
    rows: z.array(z.object({ day: z.string(), cli: z.string(), project, usage })),
  }),
  async run(engine, caller, args) {
    const now = engine.now();
    const dayOf = calendarOf(args.tz);
    const today = Date.parse(dayOf(now));
    const days = Array.from({ length: args.days }, (_, back) => iso(today - back * DAY_MS).slice(0, 10)).reverse();
    // No zone is a whole day ahead of UTC.
    const since = today - args.days * DAY_MS;
    const projectOf = projectFinder(engine);
    const rows = new Map<string, { day: string; cli: string; project: string; usage: Usage }>();
    for await (const jobs of jobsSince(engine, scopeOf(caller, args), since)) {
      // A run's usage is that of its steps.
      for (const job of jobs.filter(hasSubagent)) {
        for (const { cli, at, usage } of usageByAttempt(job, now)) {
          const place = { day: dayOf(at), cli, project: await projectOf(job) };
          const key = JSON.stringify(place);
          rows.set(key, { ...place, usage: addUsage(rows.get(key)?.usage ?? NO_USAGE, usage) });
        }
      }
    }
    const inRange = [...rows.values()].filter(({ day }) => days.includes(day));
    return { days, rows: inRange.sort((a, b) => a.day.localeCompare(b.day)) };
  },
});

/** Gives a function that names an instant's day in that zone. */
function calendarOf(timeZone?: string): (at: number) => string {
  try {
    // Swedish dates are written as ISO 8601 has them.
    return new Intl.DateTimeFormat('sv', { timeZone }).format;
  } catch {
    throw new SquadError(
      'validation_error',
      `There is no time zone ${shown(timeZone)}.`,
      'Name one like Europe/Paris.',
    );
  }
}
