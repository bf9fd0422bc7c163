import type { Engine } from '../../core/index.ts';
import type { Job } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
/** Notes on a job that `again` retries it, so that its failure no longer asks for anyone. Gives `again`. */
export async function noteRetry(engine: Engine, again: Job): Promise<Job> {
  const { id, retry_of } = again;
  if (!retry_of) return again;
  // The new job is stored, so a failure here must not look like a refusal.
  await engine
    .transact(async (tx) => void Object.assign((await tx.read(keys.job(retry_of))) ?? {}, { retried_by: id }))
    .catch(() => {});
  return again;
}
