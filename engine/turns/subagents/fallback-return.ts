import type { Transaction } from '../../core/index.ts';
import type { Subagent, TurnJob } from '../../model/index.ts';
import { keys } from '../../store/index.ts';

/** Whether the job has moved its subagent to a fallback that has not done anything yet. */
export function isOnUntriedFallback({ left }: TurnJob, { setup }: Subagent): boolean {
  return left !== undefined && left.cli !== setup.cli;
}

/** Gives the subagent back the CLI and the conversation that the job left for a fallback which then did nothing. */
export function returnFromFallback(job: TurnJob, subagent: Subagent): void {
  const { left } = job;
  const own = subagent.fallback.find(({ cli }) => cli === left?.cli);
  // After a timeout the caller says "go on", which means nothing to a conversation that never got the request.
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
