/** Settles a turn whose CLI has replied: it completes, parks on its questions, or goes back for a repair. */

import { oneLine } from '../../../adapters/text/text.ts';
import type { Problem } from '../../base/index.ts';
import { REPORT_PREFIX } from '../../config/index.ts';
import { end, keepReply, logNotice, move, postNotice, raiseChoice, tryAgain } from '../../core/index.ts';
import { addNotice, type Completed, extractChoices, isAsking, judgeTurn, type TurnJob } from '../../model/index.ts';
import { readOutput } from '../content/output-schema.ts';
import { contextReport } from '../subagents/context-guard.ts';
import { dropDelivery } from '../subagents/fallback-return.ts';
import { emptyReply, outputInvalid, submoduleChanged, workNotSaved } from './problems.ts';
import type { Recording } from './recording.ts';

export async function settleReply(
  recording: Recording<TurnJob>,
  { reply, questions = [], checked }: Completed,
): Promise<void> {
  const { tx, job, subagent } = recording;
  const { text, asked } = extractChoices(reply);
  const isPlain = !job.schema && asked.length + questions.length === 0;
  const inProse = isPlain && tx.engine.managerOf(job)?.questionIn?.(text);
  if (inProse) asked.push({ kind: 'question', question: inProse, options: [] });
  subagent.conversation.established = true;
  dropDelivery(tx, job);
  job.steered = undefined;
  // Choices whose answers were delivered are dropped. The rest were asked in this turn, which ended without them.
  job.choices = job.choices.filter(({ taken, told }) => !taken && !told);
  for (const question of [...asked, ...questions]) {
    raiseChoice(tx, job, question);
    logNotice(tx, job, `Asks: ${question.question}`);
  }

  if (job.choices.length > 0 && job.cancel_requested) return end(recording, 'cancel', text);
  const stranded = job.choices.length === 0 && strandedWork(recording);
  if (stranded) {
    keepReply(recording, text);
    return end(recording, 'fail', '', stranded);
  }
  if (job.choices.length === 0 && text.trim() === '') return end(recording, 'fail', '', emptyReply(job));
  job.reply_id = undefined;
  keepReply(recording, text);
  reportContext(recording);
  if (job.choices.length === 0) return settleChecks(recording, text, checked);
  return move(tx, job, isAsking(job) ? 'park' : 'requeue');
}

/** Says why the turn's work cannot be carried out of its worktree, if that is so. */
function strandedWork({ job, subagent }: Recording<TurnJob>): Problem | undefined {
  const { worktree } = subagent;
  // A task's work is saved again by its check, which reports its own failure.
  if (worktree?.save_error && !worktree.trunk) {
    job.is_unsaved = true;
    return workNotSaved(job, worktree.save_error);
  }
  const submodules = worktree?.unsaved?.submodules ?? [];
  return submodules.length > 0 ? submoduleChanged(job, subagent, submodules) : undefined;
}

async function settleChecks(
  recording: Recording<TurnJob>,
  reply: string,
  checked: Completed['checked'],
): Promise<void> {
  const { job } = recording;
  const verdict = job.checks ? judgeTurn(job, job.checks, checked) : 'pass';
  if (verdict === 'pass') return settleOutput(recording, reply);
  if (job.cancel_requested) return end(recording, 'cancel', '');
  if (verdict !== 'repair') return end(recording, 'fail', '', verdict);
  return tryAgain(recording, `${job.checks?.faults?.join(' ')} It goes back to the subagent.`);
}

/** Completes the turn if its reply fits its output schema, or it has none. A reply that does not fit goes back once. */
async function settleOutput(recording: Recording<TurnJob>, reply: string): Promise<void> {
  const { tx, job } = recording;
  const read = job.schema && (await readOutput(reply, await tx.store.text(job.id)));
  if (!job.schema || !read || 'output' in read) return move(tx, job, 'complete');
  const faults = oneLine(read.faults, 2000);
  if (job.cancel_requested) return end(recording, 'cancel', '');
  if (job.schema.faults) return end(recording, 'fail', '', outputInvalid(job, faults));
  job.schema.faults = faults;
  return tryAgain(recording, `The reply does not fit the schema, so it goes back once: ${faults}`);
}

/** Reports a large context: in the result to the job's sender, and as a notice to whoever started the subagent. */
function reportContext({ tx, job, subagent }: Recording<TurnJob>): void {
  const text = contextReport(subagent);
  if (!text) return;
  // It replaces the warning that the send carried, which has the older figures.
  job.notices = job.notices.filter((notice) => !notice.startsWith(REPORT_PREFIX));
  addNotice(job, text);
  const { spawner } = subagent;
  if (spawner && spawner.id !== job.sender?.id) postNotice(tx, job.session_id, subagent.id, { text, to: spawner });
}
