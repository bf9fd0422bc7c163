/** Waiting for a plan. */
import type { Engine } from '../core/engine.ts';
import type { Plan } from '../model/plan.ts';
import type { WaitOptions } from '../store/feed.ts';
import { keys } from '../store/keys.ts';
import { standingOf, watchPlan } from './view.ts';

/** Tasks that start together tend to finish together, and one look at all of them is better than one at each. */
const COMPANY_MS = 10_000;

/** The plan once nothing more can run. That wait goes on through pauses for usage limits. */
export function awaitRest(engine: Engine, id: string, waitOptions: WaitOptions): Promise<Plan> {
  return watchPlan(engine, id, async (plan) => (await standingOf(engine, plan)).state !== 'running', waitOptions);
}

/** The plan once it rests or needs a person, though other tasks may still be running. */
export async function awaitNeed(engine: Engine, id: string, waitOptions: WaitOptions): Promise<Plan> {
  const deadline = engine.now() + (waitOptions.timeoutMs ?? Number.POSITIVE_INFINITY);
  const until = (holds: (standing: Standing) => boolean, within: WaitOptions) =>
    watchPlan(engine, id, async (plan) => holds(await standingOf(engine, plan)), within);
  const plan = await until((now) => isUrgent(now) || now.needed.length > 0, waitOptions);
  const standing = await standingOf(engine, plan);
  if (isUrgent(standing) || standing.needed.length === 0) return plan;
  const tasks = await engine.store.readAll(standing.needed.map((task) => keys.task(id, task)));
  const since = Math.min(...tasks.map(({ history }) => history.at(-1)?.at ?? 0));
  return until(isUrgent, { ...waitOptions, timeoutMs: Math.min(deadline, since + COMPANY_MS) - engine.now() });
}

type Standing = Awaited<ReturnType<typeof standingOf>>;

function isUrgent({ state, asking, needed, isWorking }: Standing): boolean {
  return state !== 'running' || asking.length > 0 || (needed.length > 0 && !isWorking);
}
