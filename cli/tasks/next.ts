/** What the commands that are suggested for a plan are made from. */

import type { PlanView, TaskSummary } from '../../client/engine.ts';
import { repositoryOf } from '../../engine/base/index.ts';

/** A name means something only in the plan's own repository. */
export function planRef({ id, name, repository }: PlanView): string {
  return repository === repositoryOf(process.cwd()) ? name : id;
}

export function needsPerson({ status, step }: TaskSummary): boolean {
  return status === 'blocked' || (status === 'needs_review' && !step);
}
