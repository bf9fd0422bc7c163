import { oneLine } from '../../../adapters/text/text.ts';
import { stepTo } from '../../base/index.ts';
import { sizeText } from '../../config/index.ts';
import { hostSlot, type JobKind, type Transaction } from '../../core/index.ts';
import type { Slot, SubagentJob, TurnJob } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { turnOrder } from '../attempts/orders.ts';
import { recorder } from '../attempts/record.ts';
import { settleReply } from '../attempts/reply.ts';
import { beginTurn } from '../attempts/start.ts';
import { retryTurn } from '../requests/retry.ts';
import { dropDelivery, returnFromFallback } from '../subagents/fallback-return.ts';
import { nameOtherWriters } from '../subagents/writers.ts';

/** A turn takes a slot of its host, of its CLI, and of the batch that it may belong to. */
function slots(job: TurnJob): Slot[] {
  const { batch } = job;
  const ofBatch: Slot[] = batch ? [{ key: keys.batchSlots(batch.id), of: 'batch', limit: batch.limit }] : [];
  if (batch?.place) ofBatch.push({ key: keys.batchSlots(`${batch.id}:${batch.place}`), of: 'directory' });
  return [...cliSlots(job), ...ofBatch];
}

/** The slots of a job that runs its subagent's CLI. */
export function cliSlots({ host, depth, cli }: SubagentJob): Slot[] {
  return [hostSlot(host, depth), { key: keys.slots(host, depth, cli), of: 'cli', cli }];
}

async function ended(tx: Transaction, job: TurnJob): Promise<void> {
  const subagent = await tx.require(keys.subagent(job.subagent_id));
  dropDelivery(tx, job);
  returnFromFallback(job, subagent);
  if (subagent.conversation.worked) subagent.conversation.established = true;
}

/** Words the sender's notice. It never quotes the reply, as it is read as Squad's own. A canceller needs no notice. */
function news(job: TurnJob, hasManagingParent: boolean): string | undefined {
  const who = `${job.id} (${job.alias}, ${job.cli}: "${oneLine(job.summary, 80)}")`;
  const wait = stepTo('jobs.wait', { job_id: job.id });
  if (job.state === 'parked') return `${who} waits for an answer. ${wait} shows the question.`;
  // A task's turn sends no notice of its end, because its plan reports on the task instead.
  if (hasManagingParent) return undefined;
  if (job.error) return `${who} ended as ${job.state} (${job.error.code}). ${wait} tells why.`;
  if (job.state !== 'completed' || job.joined) return undefined;
  return `${who} has finished${job.context ? `, at ${sizeText(job.context)}` : ''}. ${wait} gives the reply.`;
}

export const TURN: JobKind<TurnJob> = {
  slots,
  begin: beginTurn,
  begun: nameOtherWriters,
  order: turnOrder,
  record: recorder((recording, outcome) =>
    settleReply(recording, 'reply' in outcome ? outcome : { end: 'completed', reply: '' }),
  ),
  ended,
  retry: retryTurn,
  news,
};
