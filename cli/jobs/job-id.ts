import { SquadError } from '../../engine/base/errors.ts';
import { findSubagent } from '../../engine/core/find-subagent.ts';
import { wholeJobId } from '../../engine/core/prefixes.ts';
import type { Invocation } from '../invocation/invocation.ts';

/** An alias stands for its subagent's latest job, and wins over the start of an id. Any other word stays, for the operation to refuse. */
export async function jobIdOf(invocation: Invocation, word: string): Promise<string> {
  if (!word || word.startsWith('job_')) return invocation.call(wholeJobId, word);
  try {
    return (await invocation.call(findSubagent, { alias: word })).latest_job_id ?? word;
  } catch (error) {
    if (error instanceof SquadError && error.code === 'subagent_not_found') return invocation.call(wholeJobId, word);
    throw error;
  }
}
