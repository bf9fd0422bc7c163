import type { HeldUp, JobSummary } from '../../client/engine.ts';
import { isFinal } from '../../engine/model/index.ts';
import { wasTaken } from '../terminal/streams.ts';
import type { Invocation } from './invocation.ts';

interface Printed {
  /** The inbox no longer lists their results as new. */
  jobs?: JobSummary[];
  /** The alias of whoever asks can now stand for these. */
  choices?: { choice_id?: string }[];
}

/** A row has room for one line, which is not enough to grant a permission or approve a plan on. */
export function questionsAmong(rows: HeldUp[]): HeldUp[] {
  return rows.filter(({ choice_kind }) => choice_kind === 'question');
}

/** Records what a command has just printed, unless its reader has left. */
export async function recordPrinted(invocation: Invocation, { jobs = [], choices = [] }: Printed): Promise<void> {
  if (!(await wasTaken(process.stdout))) return;
  const { squad } = invocation;
  const job_ids = jobs.flatMap(({ job_id, state }) => (isFinal(state) ? job_id : []));
  const choice_ids = choices.flatMap(({ choice_id }) => choice_id ?? []);
  // A mark that is missed only has something told again.
  await Promise.allSettled([
    job_ids.length > 0 && squad.jobs.markSeen({ job_ids }),
    choice_ids.length > 0 && squad.choices.markSeen({ choice_ids }),
  ]);
}
