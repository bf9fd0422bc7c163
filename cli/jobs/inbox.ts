import type { JobSummary } from '../../client/engine.ts';
import type { ResultOf } from '../../client/index.ts';
import { shellWord } from '../../client/wording.ts';
import { durationFlag } from '../invocation/flags.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { recordPrinted } from '../invocation/seen.ts';
import { planHeadline } from '../tasks/draw.ts';
import { needsPerson, planRef } from '../tasks/next.ts';
import { askerOf, choiceText, resolveCommand } from '../terminal/choices.ts';
import { clock, counted, nameOf, spending } from '../terminal/format.ts';
import { fitLine } from '../terminal/layout.ts';
import type { Output } from '../terminal/output.ts';
import { type Tone, toneOfState } from '../terminal/paint.ts';

const SHOWN_JOBS = 15;

type News = ResultOf<'inbox'>;

export async function showInbox(invocation: Invocation, flags: { since?: string; all?: boolean; seen?: boolean }) {
  const { out } = invocation;
  const news = await invocation.squad.inbox({
    since_ms: durationFlag('--since', flags.since),
    all: flags.all,
    seen: flags.seen,
  });
  out.result(news, () => {
    const { choices, plans, worktrees, failed, delayed, unfinished, completed, cancelled, seen_left_out } = news;
    const lists = [choices, plans, news.schedules, worktrees, failed, delayed, unfinished, completed, cancelled];
    for (const { receiver, since, reason } of news.failing_receivers)
      out.line(`Notifications have not reached ${receiver} since ${clock(since)}: ${reason}\n\n`, 'red');
    if (lists.every((list) => list.length === 0)) {
      const where = flags.all ? '' : ' in this repository';
      if (seen_left_out === 0) return out.line(`Nothing has happened${where} since ${clock(news.since)}.`);
      out.line(`Nothing is new${where}.`);
    }
    if (choices.length > 0) out.line(`Needs an answer (${choices.length})`, 'yellow');
    for (const choice of choices) {
      out.line(choiceText(askerOf(choice), choice).replace(/^/gm, '  '));
      out.line(`    ${resolveCommand(choice)}\n\n`, 'dim');
    }
    for (const { plan, tasks } of plans) {
      out.line(`Plan ${planHeadline(plan)}`, plan.state === 'waiting' ? 'yellow' : toneOfState(plan.state));
      const ref = planRef(plan);
      for (const { id, status, blocker, title } of tasks.filter(needsPerson).slice(0, SHOWN_JOBS)) {
        out.line(fitLine(`  ${id} ${status}: ${blocker ?? title}`, process.stdout.columns || 200));
        out.line(`    squad tasks show ${ref}:${id}`, 'dim');
      }
      const next =
        plan.state === 'running' ? 'wait' : plan.state === 'done' && plan.actions.includes('apply') ? 'apply' : 'ls';
      out.line(`  squad tasks ${next} ${ref}\n\n`, 'dim');
    }
    showSchedules(out, news.schedules, flags.all);
    showWorktrees(out, worktrees);
    const section = sectionPrinter(out, flags.all);
    section('Failed', 'red', failed, (job) => [
      job.error?.message,
      job.retried
        ? 'It has been retried.'
        : `squad jobs ${job.error?.hint.includes('jobs retry') ? 'retry' : 'show'} ${job.job_id}`,
    ]);
    section('Paused', 'yellow', delayed, (job) => [
      job.retry_at ? `until ${clock(job.retry_at)}: ${job.reason}` : job.reason,
      `squad ${job.retry_at ? 'wait' : 'jobs retry'} ${job.job_id}`,
    ]);
    section('Still going', 'cyan', unfinished, (job) => [`squad wait ${job.job_id}`]);
    section('Finished', 'green', completed, (job) => [`squad jobs show ${job.job_id}`]);
    section('Cancelled', 'dim', cancelled, (job) => [`squad jobs show ${job.job_id}`]);
    if (seen_left_out > 0)
      out.line(`--seen adds ${counted(seen_left_out, 'result')} that you or your main agent have seen.`, 'dim');
    out.line(`Since ${clock(news.since)}: ${spending(news.usage) || 'no usage was reported'}`);
  });
  const jobs = [news.failed, news.completed, news.cancelled].flatMap((list) =>
    out.json ? list : list.slice(0, SHOWN_JOBS),
  );
  await recordPrinted(invocation, { jobs, choices: news.choices });
}

function showSchedules(out: Output, schedules: News['schedules'], all = false): void {
  for (const { id, name, summary, when, work } of schedules) {
    out.line(summary, 'yellow');
    out.line(fitLine(`  ${when}: ${work}`, process.stdout.columns || 200));
    out.line(`    squad schedules show ${all ? id : shellWord(name)}\n\n`, 'dim');
  }
}

function showWorktrees(out: Output, worktrees: News['worktrees']): void {
  if (worktrees.length === 0) return;
  out.line(`Changes to apply or discard (${worktrees.length})`, 'yellow');
  for (const { alias, ref, cli, last_seen_at, changed_files, branch, notices, save_error } of worktrees) {
    const work = save_error
      ? 'work that could not be committed: mend that first'
      : `${counted(changed_files.length, 'file')} on ${branch}`;
    out.line(fitLine(`  ${clock(last_seen_at)}  ${alias} (${cli})  ${work}`));
    for (const notice of notices) out.line(fitLine(`    ${notice}`), 'yellow');
    for (const verb of ['diff', 'apply', 'discard']) out.line(`    squad subagents ${verb} ${shellWord(ref)}`, 'dim');
  }
  out.line();
}

/** `details` gives a job's further lines, the last being its next command. */
function sectionPrinter(out: Output, all = false) {
  const columns = process.stdout.columns || 200;
  return <Job extends JobSummary>(
    title: string,
    tone: Tone,
    jobs: Job[],
    details: (job: Job) => (string | undefined)[],
  ) => {
    if (jobs.length === 0) return;
    out.line(`${title} (${jobs.length})`, tone);
    for (const job of jobs.slice(0, SHOWN_JOBS)) {
      out.line(
        fitLine(
          `  ${clock(job.finished_at ?? job.created_at)}  ${nameOf(job)}${job.cli ? ` (${job.cli})` : ''}  ${job.prompt}`,
          columns,
        ),
      );
      for (const line of details(job)) if (line) out.line(fitLine(`    ${line}`, columns * 2), 'dim');
    }
    const hidden = jobs.slice(SHOWN_JOBS);
    for (const state of new Set(hidden.map((job) => job.state))) {
      const more = hidden.filter((job) => job.state === state).length;
      out.line(`  and ${more} more: squad jobs ls --state ${state}${all ? ' --all' : ''}`, 'dim');
    }
    out.line();
  };
}
