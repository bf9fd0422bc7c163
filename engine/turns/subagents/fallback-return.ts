import type { Transaction } from '../../core/index.ts';
import type { Subagent, TurnJob } from '../../model/index.ts';
import { keys } from '../../store/index.ts';

/** Whether the job has moved its subagent to a fallback that has not done anything yet. */
export function isOnUntriedFallback({ left }: TurnJob, { setup }: Subagent): boolean {
  return left !== undefined && left.cli !== setup.cli;
}

/** Restores the subagent's earlier CLI and conversation if the job moved it to a fallback that then did nothing. */
export function returnFromFallback(job: TurnJob, subagent: Subagent): void {
  const { left } = job;
  const own = subagent.fallback.find(({ cli }) => cli === left?.cli);
  // It stays after a timeout if the earlier CLI never got the request, since "go on" would mean nothing there.
  const mustStay = job.state === 'timeout' && !job.history.some(({ cli }) => cli === left?.cli);
  if (left && own && !mustStay && isOnUntriedFallback(job, subagent)) {
    subagent.fallback = [...subagent.fallback.filter((setup) => setup !== own), subagent.setup];
    subagent.setup = own;
    subagent.conversation = { ...left.conversation, generation: subagent.conversation.generation + 1 };
  }
  job.left = undefined;
}

/** Forgets the prompt that was on its way, so that the next attempt writes a new one. */
export function dropDelivery(tx: Transaction, job: TurnJob): void {
  if (job.delivery) tx.delete(keys.text(job.delivery.id));
  job.delivery = undefined;
}
