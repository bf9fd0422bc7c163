import type { Job } from '../../model/job.ts';
import type { Subagent } from '../../model/subagent.ts';

/** Whether the job has moved its subagent to a fallback that has not done anything yet. */
export function isOnUntriedFallback({ left }: Job, { setup }: Subagent): boolean {
  return left !== undefined && left.cli !== setup.cli;
}

/** Gives the subagent back the CLI and the conversation that the job left for a fallback which then did nothing. */
export function returnFromFallback(job: Job, subagent: Subagent): void {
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
