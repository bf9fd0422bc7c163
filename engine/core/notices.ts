/** A notice tells a main agent that a job which it sent has finished or asks. It is kept until the agent is told. */

import type { Caller, Job, JobState, Notice, Recipient } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine, Transaction } from './engine.ts';

/** Stores a notice. It replaces any earlier one on the same subject. */
export function postNotice(
  tx: Transaction,
  sessionId: string,
  subject: string,
  notice: Omit<Notice, 'id' | 'at'>,
): void {
  const stored: Notice = { ...notice, id: `${subject}-${tx.now}`, at: tx.now };
  tx.setField(keys.notices(sessionId), subject, JSON.stringify(stored));
  tx.addMember(keys.noticedSessions(notice.to.id), sessionId);
  noticesChanged(tx, notice.to);
}

function noticesChanged(tx: Transaction, to: Recipient): void {
  // A hook finds its file by the conversation's id, so an agent that is known only by its connection gets none.
  if (to.pid === undefined) tx.addMember(keys.unmirrored(to.host), to.id);
  tx.emit({ type: 'notice', recipient: to.id, host: to.host });
}

/** Keeps the news of a change of a job's state for the main agent that sent it. */
export function announce(tx: Transaction, job: Job, before: JobState): void {
  if (!job.sender) return;
  const text = tx.engine.kindOf(job).news?.(job, tx.engine.managerOf(job) !== undefined);
  if (text) postNotice(tx, job.session_id, job.id, { job_id: job.id, text, to: job.sender });
  else if (before === 'parked') {
    tx.removeField(keys.notices(job.session_id), job.id);
    noticesChanged(tx, job.sender);
  }
}

/** Who is told when the caller's job ends or asks. A person has the inbox instead. */
export function senderOf({ host }: Engine, { agent }: Caller): Recipient | undefined {
  return agent && { id: agent.id, pid: agent.pid, host };
}
