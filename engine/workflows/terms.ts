/** What a run may do and spend, from what its caller asks for and is allowed. */

import { z } from 'zod';
import { LEVELS, type Level } from '../../adapters/common/adapter.ts';
import { dollars, MAX_RUN_STEPS, shortText } from '../base/index.ts';
import {
  allowsCommands,
  type Config,
  checkCliInstalled,
  type KeptEnvironment,
  keptForRun,
  loadConfig,
  namedCli,
  withheldNotices,
} from '../config/index.ts';
import type { Engine } from '../core/index.ts';
import type { Caller, WorkflowJob } from '../model/index.ts';
import { checkDirectory } from '../turns/index.ts';

export const runOptions = {
  cli: shortText.optional().describe('For the calls that name none. Default: the first usable one'),
  profile: z.enum(LEVELS).optional().describe("For its agents and commands. Default and ceiling: the user's setting"),
  max_cost_usd: dollars.optional().describe('The budget of the whole run'),
  max_tokens: z.int().positive().optional().describe('The output tokens that the whole run may use'),
  max_agents: z
    .int()
    .positive()
    .max(MAX_RUN_STEPS)
    .optional()
    .describe('Its agent calls. Default: limits.workflow_agents'),
};
export type RunOptions = z.output<z.ZodObject<typeof runOptions>>;

export type Terms = Pick<WorkflowJob, 'cwd' | 'level' | 'profile' | 'cli' | 'budget' | 'max_agents'> & {
  config: Config;
  env: KeptEnvironment;
  notices: string[];
};

/** Only a person's flags can pass what the config allows. */
export function termsOf({ home }: Engine, caller: Caller, cwd: string, options: RunOptions): Terms {
  const { config, notices } = loadConfig(home, cwd, caller.env);
  const { isPerson } = caller;
  const asked = caller.isReadOnly ? 'readonly' : options.profile;
  const level = levelOf(asked, config, isPerson);
  if (level === 'readonly' && !asked)
    notices.push('Its commands run at readonly, since no profile in the config lets a CLI run commands unasked.');
  if (asked === 'full' && !isPerson)
    notices.push("Only the user can grant full, so it runs within the user's settings.");
  if (level !== 'readonly') checkDirectory(home, caller, cwd, undefined);

  const env = keptForRun(caller, config, cwd);
  const cli = options.cli && namedCli(config, options.cli);
  if (cli) checkCliInstalled(cli, caller.env);
  const ofAnyCli = { ...env, providers: { any: Object.assign({}, ...Object.values(env.providers)) } };
  if (!caller.hasNoShell) notices.push(...withheldNotices(caller.env, config, ofAnyCli, ['any']));

  const within = <Limit extends number | undefined>(wanted: number | undefined, limit: Limit) =>
    wanted === undefined || (!isPerson && limit !== undefined && limit < wanted) ? limit : wanted;
  const { cost_usd, tokens, workflow_agents } = config.limits;
  return {
    cwd,
    level,
    profile: asked && { level: asked, is_granted: isPerson || undefined },
    cli: cli ? cli.name : undefined,
    budget: { cost_usd: within(options.max_cost_usd, cost_usd), tokens, output_tokens: options.max_tokens },
    max_agents: within(options.max_agents, workflow_agents),
    config,
    env,
    notices,
  };
}

/** What the run's own code and its commands may write. They cannot ask, so `prompt` is `readonly` unless a person chose them. */
function levelOf(asked: Level | undefined, config: Config, isPerson = false): WorkflowJob['level'] {
  if (asked === 'readonly' || (!isPerson && (asked === 'prompt' || !allowsCommands(config)))) return 'readonly';
  return asked === 'full' && isPerson ? 'full' : 'workspace';
}
