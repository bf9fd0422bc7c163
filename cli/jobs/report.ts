import type { JobResult } from '../../client/engine.ts';
import { shellWord } from '../../client/wording.ts';
import { isFinal } from '../../engine/model/index.ts';
import { runLines } from '../tasks/draw.ts';
import { choiceText, resolveCommand } from '../terminal/choices.ts';
import { clock, counted, nameOf } from '../terminal/format.ts';
import type { Output } from '../terminal/output.ts';
import { safeJson } from '../terminal/safe-json.ts';
import { headline } from '../terminal/turn-view.ts';

/** The reply on stdout, and on stderr how the job stands and what to do next. */
export function reportJob(out: Output, job: JobResult): void {
  if (job.output !== undefined)
    out.line(job.workflow && typeof job.output === 'string' ? job.output : safeJson(job.output));
  else if (job.reply || job.stdout) out.line(job.reply ?? job.stdout);
  if (job.stderr) out.note(job.stderr.trimEnd());
  for (const notice of job.notices) out.note(notice, 'yellow');
  for (const { text, tone } of isFinal(job.state) ? (job.checks ?? []).flatMap((run) => runLines(run)) : [])
    out.note(text, tone);
  if (job.worktree?.save_error) {
    if (job.error?.code !== 'git_failed')
      out.note(`Its work could not be committed: ${job.worktree.save_error}`, 'yellow');
  } else if (job.worktree && !job.worktree.merges_into && isFinal(job.state)) {
    const { branch, changed_files: files } = job.worktree;
    const alias = shellWord(nameOf(job));
    const next =
      files.length > 0 ? `squad subagents diff ${alias}, then apply or discard it` : `squad subagents discard ${alias}`;
    out.note(`${counted(files.length, 'file')} changed on ${branch}: ${next}`, 'dim');
  }
  if (job.error) out.problem(job.error);
  else if (job.state === 'cancelled') out.note(`${job.job_id} was cancelled: ${job.reason}.`);
  else if (job.choices.length > 0) reportChoices(out, job);
  else if (job.state !== 'completed') reportUnfinished(out, job);
  else if (process.stderr.isTTY) out.note(headline(job).text, 'dim');
}

function reportChoices(out: Output, job: JobResult): void {
  if (job.status === 'running') out.note(`${job.job_id} is queued behind a job that waits for an answer.`);
  for (const choice of job.choices) {
    out.note(choiceText(choice.alias ?? nameOf(job), choice), 'yellow');
    out.note(`Answer with: ${resolveCommand(choice)}`);
  }
  out.note(`Then: squad wait ${job.job_id}`);
}

/** Says where a job stood when `--cancel-on-exit` cancelled it, since its result then tells only of the cancel. */
export function reportAbandoned(out: Output, { job_id, state, reason, choices: [choice] }: JobResult): void {
  const standing = choice ? `waited for an answer: ${choice.question}` : `was ${state}${reason ? ` (${reason})` : ''}.`;
  out.note(`--cancel-on-exit stops ${job_id}, which ${standing}`);
}

function reportUnfinished(out: Output, { job_id, state, reason, retry_at }: JobResult): void {
  if (state === 'delayed' && !retry_at) {
    out.note(`${job_id} waits: ${reason}.`);
    return;
  }
  const until = retry_at ? ` until ${clock(retry_at)}` : '';
  out.note(`${job_id} is ${state}${until}${reason ? ` (${reason})` : ''} and goes on without this command.`);
  out.note(`Wait for it with \`squad wait ${job_id}\`, or stop it with \`squad jobs cancel ${job_id}\`.`);
}
