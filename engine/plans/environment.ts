/** A plan keeps its coordinator's environment, and each of its subagents gets a copy. */
import type { Caller } from '../caller.ts';
import type { Config } from '../config/schema.ts';
import type { Engine } from '../engine.ts';
import { keys } from '../store/keys.ts';
import { saveEnvironment } from '../subagents/environment.ts';
import { providersFor } from '../subagents/providers.ts';
import { environmentFor } from '../subagents/setup.ts';
import type { Definition } from './define.ts';
import type { Plan } from './plan.ts';

/** It has to serve the tasks that the plan already has, as well as those that are being `added`. */
export async function savePlanEnvironment(
  { home, store }: Engine,
  { env }: Caller,
  config: Config,
  { id, repository, nodes }: Pick<Plan, 'id' | 'repository' | 'nodes'>,
  added: Definition[] = [],
): Promise<void> {
  const stored = await store.readAll(nodes.map((node) => keys.task(id, node.id)));
  const roles = [...stored, ...added].flatMap(({ worker, reviewer }) => (reviewer ? [worker, reviewer] : [worker]));
  saveEnvironment(home, id, environmentFor(env, config), providersFor(env, config, repository, roles));
}
