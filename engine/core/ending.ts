/** What a job that stops short leaves behind: its cause in the log and the timeline, and as much reply as there was. */

import { ReplyBuffer } from '../../adapters/text/text.ts';
import type { Problem } from '../base/index.ts';
import { addNotice, hasSubagent, type Job, subagentFields } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Transaction } from './engine.ts';
import { logEntriesOf, logNotice } from './log.ts';
import { appendMessage } from './timeline.ts';
import { move } from './transitions.ts';

interface Ending {
  tx: Transaction;
  job: Job;
}

/** Ends a job that did not succeed. `partial` is what it had said by then. */
export async function end(
  { tx, job }: Ending,
  how: 'fail' | 'expire' | 'cancel',
  partial: string,
  problem?: Problem,
): Promise<void> {
  if (how === 'cancel' && job.stopped_by) return end({ tx, job }, 'fail', partial, job.stopped_by);
  job.error = problem;
  job.stopped_by = undefined;
  if (how === 'cancel') job.reason = job.cancel_requested;
  if (keepReply({ tx, job }, partial)) addNotice(job, 'The reply is what there was when the turn stopped.');
  const status = problem?.message ?? `Cancelled: ${job.reason}.`;
  logNotice(tx, job, status);
  appendMessage(
    tx,
    {
      session_id: job.session_id,
      job_id: job.id,
      kind: 'sub_status',
      from: subagentFields(job).subagent_id,
      to: 'main',
    },
    status,
  );
  await move(tx, job, how === 'fail' && job.state !== 'running' ? 'refuse' : how);
}

export function keepReply({ tx, job }: Ending, text: string): boolean {
  if (text.trim() === '') return false;
  job.reply_id = appendMessage(
    tx,
    {
      session_id: job.session_id,
      job_id: job.id,
      kind: 'sub_to_main',
      from: subagentFields(job).subagent_id,
      to: 'main',
    },
    text,
  );
  return true;
}

/** Rebuilds the partial reply from the job's log, which is the only source once no keeper is working on the job. */
export async function loggedReply({ tx, job }: Ending): Promise<string> {
  // Only a subagent replies, and a turn that ended with its question has its reply already.
  if (!hasSubagent(job) || (job.reply_id && !job.attempt)) return '';
  const reply = new ReplyBuffer();
  for (const entry of (await tx.store.ids(keys.log(job.id))).flatMap(logEntriesOf)) {
    if (entry.type === 'text') reply.add(entry.text);
  }
  return reply.text;
}
