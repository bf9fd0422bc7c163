/** A writer is a subagent that may change files. Two at once can undo each other's edits without knowing it. */

import { listed } from '../../../adapters/text/text.ts';
import { digest, isWithin } from '../../base/index.ts';
import { canWrite, type Setup } from '../../config/index.ts';
import type { Engine } from '../../core/index.ts';
import { addNotice, scopes, type TurnJob } from '../../model/index.ts';
import { keys } from '../../store/index.ts';

const RUNNING_JOBS_READ = 200;

export function isWriter({ level, tools }: Setup): boolean {
  return level !== 'readonly' && (!Array.isArray(tools) || canWrite(tools) || tools.includes('bash'));
}

/** Returns a name that a batch's writers share if their directories are the same, or one lies within the other. */
export function placeAmong(directory: string, all: string[]): string {
  const [outermost = directory] = all.filter((other) => isWithin(directory, other)).sort();
  return digest(outermost, 12);
}

/**
 * Tells a job that has just started which other writers are at work on its files, except its ancestors, which only wait
 * for it. This runs after the commit, so that of two which start together at least one sees the other.
 */
export async function nameOtherWriters(engine: Engine, job: TurnJob): Promise<TurnJob> {
  const { writes_in: own } = job;
  if (!own) return job;
  const { ancestors } = await engine.store.require(keys.subagent(job.subagent_id));
  const running = await engine.store.newest(keys.jobs(scopes.all, 'running'), keys.turn, { limit: RUNNING_JOBS_READ });
  const others = running.filter(
    ({ id, host, subagent_id, writes_in: theirs }) =>
      id !== job.id &&
      host === job.host &&
      !ancestors.includes(subagent_id) &&
      theirs !== undefined &&
      (isWithin(own, theirs) || isWithin(theirs, own)),
  );
  if (others.length === 0) return job;
  const names = listed(
    others.map(({ alias, subagent_id }) => `"${alias}" (${subagent_id})`),
    3,
  );
  return engine.transact(async (tx) => {
    const stored = await tx.require(keys.turn(job.id));
    addNotice(stored, `It started beside ${names}, which may write the same files. A worktree keeps them apart.`);
    return stored;
  });
}
