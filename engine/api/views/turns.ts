/** A subagent's turns, and the subagents that were given the same task. */

import { z } from 'zod';
import { digest, MAX_BATCH_TASKS } from '../../base/index.ts';
import type { Engine } from '../../core/index.ts';
import { openChoices, readWholeTimeline } from '../../core/index.ts';
import type { Job, Message, Subagent, TurnJob } from '../../model/index.ts';
import { asTurn, describeChoice } from '../../model/index.ts';
import type { Store } from '../../store/index.ts';
import { keys } from '../../store/index.ts';
import { choiceView } from './choice.ts';
import { heldUp } from './held-up.ts';
import { jobRow, summarizeJob } from './job.ts';
import { commandRun, texts } from './shapes.ts';
import { whyWaiting } from './waiting.ts';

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

export const standingChecks = z
  .object({
    commands: texts,
    rounds: z.int(),
    runs: z.array(commandRun).describe('Those that were run last'),
    outdated: z.boolean().describe('The work has changed since, by a turn or a sync'),
  })
  .optional();

export const turnView = jobRow.extend({
  joined: z.string().optional().describe('The turn that took its message as a steer'),
  has_diff: z.boolean().describe('It has changed files in a worktree'),
  checks: z.array(commandRun).optional(),
  choices: z.array(choiceView).describe('The questions that it waits on'),
  notices: texts,
});

export async function describeTurn(
  engine: Engine,
  subagent: Subagent,
  turn: TurnJob,
): Promise<z.output<typeof turnView>> {
  const summary = summarizeJob(engine, turn);
  return {
    ...summary,
    ...(await heldUp(engine.store, turn)),
    actions: summary.actions.filter((action) => action !== 'retry' || !subagent.closed_at),
    reason: await whyWaiting(engine, turn, subagent),
    joined: turn.joined,
    has_diff: turn.changed !== undefined,
    checks: turn.checks?.runs?.length ? turn.checks.runs : undefined,
    choices: (await openChoices(engine.store, turn)).map(describeChoice),
    notices: turn.notices,
  };
}
