/** Keeps word of a job that finished or asks for the main agent that sent it, until that agent has been told. */
import { oneLine } from '../../adapters/text/text.ts';
import { sizeText } from '../config/context/level.ts';
import type { MainAgent } from '../model/caller.ts';
import type { Job } from '../model/job.ts';
import { keys } from '../store/keys.ts';
import type { Transaction } from '../store/transaction.ts';

/** A main agent, on the host where it runs. */
export interface Recipient extends Pick<MainAgent, 'id' | 'pid'> {
  host: string;
}

export interface Notice {
  /** Differs each time that there is something new to tell. */
  id: string;
  /** The job whose result tells the same, if any. */
  job_id?: string;
  text: string;
  at: number;
  to: Recipient;
}

/** A later notice on the same subject replaces the earlier one. */
export function postNotice(
  tx: Transaction,
  sessionId: string,
  subject: string,
  notice: Omit<Notice, 'id' | 'at'>,
): void {
  const stored: Notice = { ...notice, id: `${subject}-${tx.now}`, at: tx.now };
  tx.command('HSET', keys.notices(sessionId), subject, JSON.stringify(stored));
  tx.command('SADD', keys.noticedSessions(notice.to.id), sessionId);
  noticesChanged(tx, notice.to);
}

function noticesChanged(tx: Transaction, to: Recipient): void {
  // Only a conversation's own id leads a hook to its file.
  if (to.pid === undefined) tx.command('SADD', keys.unmirrored(to.host), to.id);
  tx.emit({ type: 'notice', recipient: to.id, host: to.host });
}

/** For each change of a job's state. */
export function announce(tx: Transaction, job: Job, before: Job['state']): void {
  if (!job.sender || job.kind !== 'turn') return;
  const text = announcement(job);
  if (text) postNotice(tx, job.session_id, job.id, { job_id: job.id, text, to: job.sender });
  else if (before === 'parked') {
    tx.command('HDEL', keys.notices(job.session_id), job.id);
    noticesChanged(tx, job.sender);
  }
}

/** None for a cancel: whoever cancelled knows. No word of the reply goes in, since a notice is read as Squad's own. */
function announcement(job: Job): string | undefined {
  const who = `${job.id} (${job.alias}, ${job.cli}: "${oneLine(job.summary, 80)}")`;
  if (job.state === 'parked') return `${who} waits for an answer. wait_subagent with its job_id shows the question.`;
  // Its plan tells of the task instead.
  if (job.task) return undefined;
  if (job.error) return `${who} ended as ${job.state} (${job.error.code}). wait_subagent with its job_id tells why.`;
  if (job.state !== 'completed' || job.joined) return undefined;
  return `${who} has finished${job.context ? `, at ${sizeText(job.context)}` : ''}. wait_subagent with its job_id gives the reply.`;
}
