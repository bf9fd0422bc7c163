/** `squad workflows ls` and `show`. */
import type { Invocation } from '../invocation/invocation.ts';
import { recordPrinted } from '../invocation/seen.ts';
import { reportJob } from '../jobs/report.ts';
import { stepLines } from '../terminal/run-view.ts';
import { headline } from '../terminal/turn-view.ts';

export async function list({ out, squad }: Invocation) {
  const found = await squad.workflows.list();
  out.result(found, () => {
    const rows = found.workflows.map(({ name, source, description }) => [name, source, description]);
    out.list(['NAME', 'FROM', 'DESCRIPTION'], rows, 'There is no workflow. `squad workflows init NAME` writes one.');
    for (const { reason } of found.problems) out.note(`Skipped ${reason}`, 'yellow');
  });
}

export async function show(invocation: Invocation, job_id: string) {
  const { out } = invocation;
  const run = await invocation.squad.workflows.show({ job_id });
  out.result(run, () => {
    out.lines([headline(run), ...stepLines(run.steps, true)]);
    reportJob(out, run);
  });
  await recordPrinted(invocation, { jobs: [run], choices: run.choices });
}
