/** What becomes of a task when one of its jobs has ended. */

import { runOutputs, trimmed } from '../checks/runs.ts';
import type { Job } from '../jobs/job.ts';
import { readOutput } from '../jobs/schema.ts';
import { addUsage } from '../jobs/usage.ts';
import { fairDiff, REVIEW_CHARS } from '../reviews/fair-diff.ts';
import { keys } from '../store/keys.ts';
import type { Integration } from '../worktrees/chore.ts';
import { HOW_TO_RESOLVE } from '../worktrees/conflicts.ts';
import { LISTED_FILES } from '../worktrees/record.ts';
import { type Evidence, integrationFaults } from './evidence.ts';
import { type Entry, type Ledger, SQUAD } from './ledger.ts';
import type { Step } from './plan.ts';
import { readReport } from './report.ts';
import { type Scorecard, score, scorecardKey, standingScorecard, VERDICT_SCHEMA, type Verdict } from './review.ts';
import { applyReview, offer, sendBack } from './rounds.ts';
import { routeMerge } from './rules.ts';
import { isFinished } from './schedule.ts';

const KEPT_NOTES = 100;

const AFTER: Record<Step, (ledger: Ledger, entry: Entry, job: Job) => Promise<void>> = {
  work: afterWork,
  check: afterCheck,
  review: afterReview,
  integrate: afterIntegration,
};

/** Sets `node.next`, or leaves the task for the coordinator. */
export async function conclude(ledger: Ledger, entry: Entry, step: Step, job: Job): Promise<void> {
  const { node, task } = entry;
  node.busy = undefined;
  task.usage = addUsage(task.usage, job.usage);
  if (step === 'review') await ledger.release(job.subagent_id);
  if (node.status === 'cancelled') await ledger.release(task.subagent_id);
  // The coordinator stopped the job, and has said what comes next.
  const isOverruled = node.next !== undefined || !['in_progress', 'needs_review'].includes(node.status);
  if (!isOverruled) return AFTER[step](ledger, entry, job);
  note(ledger, entry, step, job, 'stopped by the coordinator');
}

function note(
  ledger: Ledger,
  { node, task }: Entry,
  kind: Step,
  job: Job,
  summary: string,
  evidence: string[] = [],
  revision = task.evidence?.commit,
): void {
  const actor = job.chore ? SQUAD : `${job.alias} (${job.cli})`;
  ledger.log({ at: job.finished_at, actor, task: node.id, kind, summary, revision, evidence: [job.id, ...evidence] });
}

const whyNot = (job: Job) =>
  job.error
    ? `${job.error.message.replace(/(?<![.?!])$/, '.')} ${job.error.hint.replace(/,? ?(then|Then|or) run `squad jobs retry.*/, '')}`
    : `Its job was cancelled: ${job.reason}.`;

async function afterWork(ledger: Ledger, entry: Entry, job: Job): Promise<void> {
  const { node, task } = entry;
  const { store } = ledger.tx;
  const head = (await store.require(keys.subagent(job.subagent_id))).worktree?.head;
  // A subagent that says nothing may still have done the work, and the evidence will tell.
  if (job.state !== 'completed' && job.error?.code !== 'empty_reply') {
    note(ledger, entry, 'work', job, job.state, [], head);
    return ledger.block(entry, whyNot(job), 'work');
  }
  task.feedback = undefined;
  task.report = readReport(job.reply_id ? await store.text(job.reply_id) : '', job.id);
  note(
    ledger,
    entry,
    'work',
    job,
    `reported ${task.report.outcome === 'unstated' ? 'in prose' : task.report.outcome}`,
    [],
    head,
  );
  if (task.report.outcome !== 'blocked') node.next = 'check';
  else ledger.block(entry, `Its subagent cannot go on: ${task.report.next_action ?? task.report.summary}`, 'work');
}

async function findingsOf<T>({ tx }: Ledger, job: Job): Promise<T | undefined> {
  const stored = await tx.store.text(job.id);
  return stored ? (JSON.parse(stored) as T) : undefined;
}

async function afterCheck(ledger: Ledger, entry: Entry, job: Job): Promise<void> {
  const { node, task } = entry;
  const evidence = await findingsOf<Evidence>(ledger, job);
  if (!evidence) return ledger.block(entry, `Its checks could not be run. ${whyNot(job)}`, 'check');
  task.evidence = evidence;
  task.diff_artifact_id = (await ledger.tx.store.require(keys.subagent(job.subagent_id))).worktree?.diff_artifact_id;
  const runs = evidence.checks.map(({ command, result }) => `${command}: ${result}`);
  note(ledger, entry, 'check', job, [evidence.result, ...evidence.faults].join('. '), runs);
  if (evidence.result === 'could_not_run')
    return ledger.block(entry, `${evidence.faults.join(' ')} ${runOutputs(evidence.checks).join(' ')}`, 'check');
  if (evidence.result === 'fail') return sendBack(ledger, entry, evidence.faults, evidence.checks);
  task.feedback = undefined;
  if (!task.reviewer) return offer(ledger, entry);

  const standing = standingScorecard(task, evidence, task.reviewer.rubric);
  if (!standing) {
    node.next = 'review';
    return;
  }
  ledger.log({
    actor: SQUAD,
    task: node.id,
    kind: 'review',
    summary: `${standing.result}, as before: nothing that it judged has changed`,
    revision: evidence.commit,
    evidence: [standing.job_id],
  });
  return applyReview(ledger, entry, standing);
}

async function afterReview(ledger: Ledger, entry: Entry, job: Job): Promise<void> {
  const { store } = ledger.tx;
  const { task } = entry;
  const { evidence, reviewer } = task;
  if (!evidence || !reviewer) throw new Error(`${job.id} reviewed a task that has no evidence or no reviewer`);
  const read =
    job.state === 'completed' ? await readOutput(await store.text(job.reply_id ?? ''), VERDICT_SCHEMA) : undefined;
  const scored =
    read && 'output' in read
      ? score(task, JSON.parse(await store.text(reviewer.rubric.id)), read.output as Verdict)
      : undefined;
  const { unseen } = fairDiff(await store.text(task.diff_artifact_id ?? ''), REVIEW_CHARS);
  const card: Scorecard = {
    unseen: unseen.length > 0 ? unseen.slice(0, LISTED_FILES) : undefined,
    key: scorecardKey(task, evidence, reviewer.rubric),
    commit: evidence.commit,
    reviewer: job.cli,
    job_id: job.id,
    rubric: reviewer.rubric.version,
    ...(scored ?? {
      result: 'could_not_run',
      summary: job.error?.message ?? whyNot(job),
      criteria: [],
      gaps: [],
      score: { points: 0, maximum: 0 },
    }),
  };
  note(
    ledger,
    entry,
    'review',
    job,
    `${card.result === 'could_not_run' ? 'no verdict' : card.result}. ${card.summary}`,
  );
  applyReview(ledger, entry, card);
}

async function afterIntegration(ledger: Ledger, entry: Entry, job: Job): Promise<void> {
  const { plan } = ledger;
  const { node, task } = entry;
  const result = await findingsOf<Integration>(ledger, job);
  if (!result) return ledger.block(entry, `It could not be merged. ${whyNot(job)}`, 'check');
  const runs = 'runs' in result ? result.runs : [];
  if (task.evidence) task.evidence.integration = trimmed(runs);
  const faults = integrationFaults(result);
  const summaries = runs.map(({ command, result }) => `${command}: ${result}`);
  note(
    ledger,
    entry,
    'integrate',
    job,
    faults.join(' ') || 'merged',
    summaries,
    result.outcome === 'merged' ? result.head : undefined,
  );

  const route = routeMerge(task, result);
  if (result.outcome === 'merged') {
    const { by = plan.coordinator, note: remark } = task.acceptance ?? {};
    Object.assign(plan, { head: result.head, replaced: undefined });
    if (remark) plan.memory = [...plan.memory, { task: node.id, note: remark }].slice(-KEPT_NOTES);
    Object.assign(task, { reviewed_by: by, acceptance: undefined });
    ledger.move(entry, 'done', by, remark);
    await ledger.release(task.subagent_id, 'merged');
    if (isFinished(plan)) ledger.tell(undefined, 'is done, and its result can be applied.');
  } else if (route === 'keeps_changing') {
    ledger.block(entry, 'Its worktree changes after every check. Stop whatever writes there.', 'check');
  } else if (route === 'recheck') {
    task.acceptance = undefined;
    task.rounds.rechecks = (task.rounds.rechecks ?? 0) + 1;
    ledger.move(entry, 'in_progress', SQUAD, faults.join(' '));
    node.next = 'check';
  } else if (route === 'could_not_run') {
    ledger.block(entry, `${faults.join(' ')} ${runOutputs(runs).join(' ')}`, 'check');
  } else {
    const advice = result.outcome === 'conflict' ? ` ${HOW_TO_RESOLVE}` : '';
    sendBack(ledger, entry, faults, runs, [`That work is now merged into your worktree.${advice}`]);
  }
}
