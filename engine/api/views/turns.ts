/** A subagent's turns, and the subagents that were given the same task. */

import { digest, MAX_BATCH_TASKS } from '../../base/index.ts';
import { readWholeTimeline } from '../../core/index.ts';
import type { Job, Message, Subagent, TurnJob } from '../../model/index.ts';
import { asTurn } from '../../model/index.ts';
import type { Store } from '../../store/index.ts';
import { keys } from '../../store/index.ts';

/** The ids of a subagent's jobs that have a message or are still open, oldest first. */
async function jobIdsOf(store: Store, { id, mailbox, latest_job_id }: Subagent): Promise<string[]> {
  const told = (await readWholeTimeline(store, id)).flatMap(({ job_id }) => job_id ?? []);
  return [...new Set([...told, ...mailbox, latest_job_id ?? []].flat())];
}

/** Its latest `limit` turns, in the order sent. */
export async function turnsOf(store: Store, subagent: Subagent, limit = Number.POSITIVE_INFINITY) {
  const ids = await jobIdsOf(store, subagent);
  const jobs = await store.readAll(ids.slice(-limit).map(keys.job));
  const turns = jobs.flatMap((job) => asTurn(job) ?? []).filter(({ subagent_id }) => subagent_id === subagent.id);
  return { turns, has_earlier: ids.length > limit };
}

/** The turn that came with the subagent. One that was spawned with an assignment has none. */
export async function firstTurnOf(store: Store, subagentId: string): Promise<TurnJob | undefined> {
  const [json = '{}'] = await store.items(keys.timeline(subagentId), 0, 0);
  const { job_id } = JSON.parse(json) as Partial<Message>;
  return job_id ? store.read(keys.turn(job_id)) : undefined;
}

/** The batch or the run that a turn was handed out by, together with others. */
function groupOf({ batch, parent }: TurnJob): string | undefined {
  return batch?.id ?? (parent?.kind === 'workflow' ? parent.id : undefined);
}

/** Equal for the first turns that were handed out together, with the same request and in the same place. */
export async function attemptKeyOf(store: Store, turn: TurnJob): Promise<string | undefined> {
  const group = groupOf(turn);
  if (!group || !turn.message_id) return undefined;
  const { worktree, cwd } = await store.require(keys.subagent(turn.subagent_id));
  return digest([group, worktree?.source ?? cwd, await store.text(turn.message_id)].join('\n'), 16);
}

/** The subagents that try the same task as this one, itself included, in the order started. */
export async function attemptsBeside(store: Store, subagent: Subagent): Promise<Subagent[]> {
  const first = await firstTurnOf(store, subagent.id);
  const key = first && (await attemptKeyOf(store, first));
  if (!key) return [subagent];
  const where = (job: Job) => job.kind === 'turn' && groupOf(job) === groupOf(first) && job.summary === first.summary;
  const alike = await store.newest(keys.jobs(first.session_id), keys.turn, { limit: MAX_BATCH_TASKS, where });
  const ids = [];
  for (const turn of alike.reverse()) if ((await attemptKeyOf(store, turn)) === key) ids.push(turn.subagent_id);
  return store.readAll([...new Set([...ids, subagent.id])].map(keys.subagent));
}
