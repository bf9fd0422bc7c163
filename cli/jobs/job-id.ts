import type { Invocation } from '../invocation/invocation.ts';

/** An alias stands for its subagent's latest job, and wins over the start of an id. Any other word stays, for the operation to refuse. */
export async function jobIdOf({ squad }: Invocation, word: string): Promise<string> {
  return (await squad.jobs.find({ ref: word })).job_id;
}
