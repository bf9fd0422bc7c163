/** Waiting for a plan. */
import type { Engine } from '../engine.ts';
import type { Patience } from '../events/feed.ts';
import { keys } from '../store/keys.ts';
import type { Plan } from './plan.ts';
import { standingOf, watchPlan } from './view.ts';

/** Tasks that start together tend to finish together, and one look at all of them is better than one at each. */
const COMPANY_MS = 10_000;

/** The plan once nothing more can run. That wait goes on through pauses for usage limits. */
export function awaitRest(engine: Engine, id: string, patience: Patience): Promise<Plan> {
  return watchPlan(engine, id, async (plan) => (await standingOf(engine, plan)).state !== 'running', patience);
}

/** The plan once it rests or needs a person, though other tasks may still be running. */
export async function awaitNeed(engine: Engine, id: string, patience: Patience): Promise<Plan> {
  const deadline = engine.now() + (patience.timeoutMs ?? Number.POSITIVE_INFINITY);
  const until = (holds: (standing: Standing) => boolean, within: Patience) =>
    watchPlan(engine, id, async (plan) => holds(await standingOf(engine, plan)), within);
  const plan = await until((now) => isUrgent(now) || now.needed.length > 0, patience);
  const standing = await standingOf(engine, plan);
  if (isUrgent(standing) || standing.needed.length === 0) return plan;
  const tasks = await engine.store.readAll(standing.needed.map((task) => keys.task(id, task)));
  const since = Math.min(...tasks.map(({ history }) => history.at(-1)?.at ?? 0));
  return until(isUrgent, { ...patience, timeoutMs: Math.min(deadline, since + COMPANY_MS) - engine.now() });
}

type Standing = Awaited<ReturnType<typeof standingOf>>;

function isUrgent({ state, asking, needed, isWorking }: Standing): boolean {
  return state !== 'running' || asking.length > 0 || (needed.length > 0 && !isWorking);
}
