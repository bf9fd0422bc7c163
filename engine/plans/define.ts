/** Resolves every task's CLI, profile and reviewer when it is added, so that a mistake shows before work starts. */

import { digest, type Fault, SquadError, type Yaml } from '../base/index.ts';
import type { Config } from '../config/index.ts';
import type { Engine } from '../core/index.ts';
import type { Caller, SubagentSpec, Task, TaskRole, TaskSpec } from '../model/index.ts';
import { resolveSpec, type SpecRequest } from '../turns/index.ts';
import { loadRubric } from './rubric.ts';

export type Definition = Pick<Task, 'spec' | 'worker' | 'reviewer'>;

interface DefineContext {
  config: Config;
  repository: string;
  /** The rubric's file, where the plan names one. */
  rubric?: string;
  /** Collects the roles' texts and the rubric, by the ids that the definitions give them. */
  texts: Map<string, string>;
  notices: string[];
  /** The profile that a person has named in a flag: the default of the tasks, and the most that one may ask for. */
  granted?: string;
}

export async function defineTasks(
  engine: Engine,
  caller: Caller,
  stage: DefineContext,
  tasks: TaskSpec[],
  refusal: Yaml<unknown>['refusal'],
): Promise<Definition[]> {
  const { config, repository: cwd, texts, notices, granted } = stage;
  const specs = new Map<string, Promise<SubagentSpec>>();
  const roleFor = async (
    { cli, agent, model, effort, profile, fallback }: SpecRequest,
    path: Fault['path'],
  ): Promise<TaskRole> => {
    const wanted = { cli, agent, model, effort, profile, fallback };
    const key = JSON.stringify(wanted);
    specs.set(
      key,
      specs.get(key) ?? resolveSpec(engine, caller, { config, cwd, env: caller.env, notices, granted }, wanted),
    );
    const {
      roleText,
      needsWorktree: _,
      ...spec
    } = await (specs.get(key) as Promise<SubagentSpec>).catch((error) => {
      if (!(error instanceof SquadError)) throw error;
      throw new SquadError(error.code, refusal([{ path, message: error.message }]).message, error.hint);
    });
    const role_id = roleText && `role_${digest(roleText, 24)}`;
    if (role_id) texts.set(role_id, roleText);
    // The agent's own `diff` is turned off, because Squad hands a task's reviewer the task's own diff.
    return { ...spec, agent: spec.agent && { ...spec.agent, diff: false }, role_id };
  };
  const loaded = tasks.some(({ reviewer }) => reviewer) ? loadRubric(cwd, stage.rubric) : undefined;
  if (loaded) texts.set(loaded.rubric.id, loaded.json);
  const definitions: Definition[] = [];
  for (const [index, spec] of tasks.entries()) {
    const worker = await roleFor({ ...spec, profile: spec.profile ?? (spec.agent ? undefined : granted) }, [
      'tasks',
      index,
    ]);
    const wanted = {
      agent: 'reviewer',
      cli: spec.reviewer?.agent ? undefined : worker.setup.cli,
      ...spec.reviewer,
      profile: 'readonly',
    };
    const reviewer = spec.reviewer &&
      loaded && { ...(await roleFor(wanted, ['tasks', index, 'reviewer'])), max_depth: 0, rubric: loaded.rubric };
    definitions.push(JSON.parse(JSON.stringify({ spec, worker, reviewer })));
  }
  return definitions;
}
