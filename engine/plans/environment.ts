/** A plan keeps its coordinator's environment, and each of its subagents gets a copy. */

import { type Config, keptFor, saveEnvironment, withheldNotices, withQuoted } from '../config/index.ts';
import type { Engine } from '../core/index.ts';
import type { Caller, Plan } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Definition } from './define.ts';

/** Saves the environment that the plan's stored tasks and the `added` ones need. Returns notices for the caller. */
export async function savePlanEnvironment(
  { home, store }: Engine,
  { env, hasNoShell }: Caller,
  config: Config,
  { id, repository, nodes }: Pick<Plan, 'id' | 'repository' | 'nodes'>,
  added: Definition[] = [],
): Promise<string[]> {
  const stored = await store.readAll(nodes.map((node) => keys.task(id, node.id)));
  const roles = [...stored, ...added].flatMap(({ worker, reviewer }) => (reviewer ? [worker, reviewer] : [worker]));
  const kept = keptFor({ env, hasNoShell }, config, repository, roles);
  saveEnvironment(
    home,
    id,
    withQuoted(
      kept,
      [...stored, ...added].map(({ spec }) => spec),
      env,
    ),
  );
  const clis = added.map(({ worker }) => worker.setup.cli);
  return hasNoShell ? [] : withheldNotices(env, config, kept, clis);
}
