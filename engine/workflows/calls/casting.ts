/** Works out which CLI, agent, model and effort a call gets. A script was written for Claude Code, and may run on any. */
import type { Cli } from '../../../adapters/common/adapter.ts';
import { shown } from '../../base/index.ts';
import {
  type Agent,
  CLAUDE_MODEL,
  type Config,
  checkCliInstalled,
  defaultClis,
  environmentForCli,
  environmentForListing,
  firstUsableCli,
  isUsable,
  knowsAgent,
  likelyClis,
  loadAgents,
  loadConfig,
  namedCli,
} from '../../config/index.ts';
import type { Engine } from '../../core/index.ts';
import type { Caller, Program } from '../../model/index.ts';
import { discoverModels, findAgent, type SubagentOptions } from '../../turns/index.ts';
import type { OptionsOf } from './options.ts';

/** Claude Code's own agent types, where the user has no agent of that name. */
const BUILT_IN_TYPES: Record<string, { agent?: string; role?: string }> = {
  'general-purpose': {},
  explore: { agent: 'scout' },
  plan: { agent: 'scout', role: 'You design how to do the work: its steps, its files and its risks.' },
};
const FOR_A_PROGRAM =
  'You do one step of a workflow. Your final reply is data for a program, not a message to a person: give just what is asked for.';
/** The efforts that a script may name, all of which Claude Code has. */
const CLAUDE_EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];
const MODEL_LIST_MS = 30_000;

export class Casting {
  /** The first usable CLI, by the CLIs that were preferred. Finding it starts programs, so it is done once. */
  private readonly usable = new Map<string, Cli>();

  constructor(
    private readonly engine: Engine,
    private readonly caller: Caller,
    /** The run's CLI, for the calls that name none. */
    private readonly usualCli: string | undefined,
  ) {}

  /** Checks the names that a call gives, and starts no program. `cli` is undefined if any usable one will do. */
  read(options: OptionsOf<'subagent'>) {
    const { engine, caller } = this;
    const { config } = loadConfig(engine.home, caller.cwd, caller.env);
    const named = options.agent ?? options.agentType;
    const standIn = named === undefined ? {} : this.standInFor(named);
    const agentName = standIn ? standIn.agent : named;
    const agent = agentName && findAgent(engine, caller, caller.cwd, agentName, options.agentScope);
    const cliName = options.cli ?? (agent ? agent.cli : undefined) ?? this.usualCli;
    for (const name of options.fallback ?? []) namedCli(config, name);
    const role = [FOR_A_PROGRAM, standIn?.role, options.role].filter(Boolean).join(' ');
    return { config, agentName, agent: agent || undefined, role, cli: cliName ? namedCli(config, cliName) : undefined };
  }

  /** The options of an ordinary subagent. What a call asks for and cannot have goes into `notices`. */
  async cast(options: OptionsOf<'subagent'>, form: Program['form'], notices: string[]): Promise<SubagentOptions> {
    const { config, agentName, agent, role, cli: named } = this.read(options);
    const preferred = agent && agent.source !== 'bundled' ? likelyClis(agent) : form === 'script' ? ['claude'] : [];
    const cli = named ?? (await this.firstUsable(config, preferred));
    const model = modelFor(config, cli, options.model, agent, notices);
    const { reasoning_effort: wanted, worktree, isolation } = options;
    // A module names an effort for the CLI that it means, and is refused like anyone if that has none such.
    const hasEffort = !wanted || (form === 'module' && options.cli) || (await this.offers(config, cli, model, wanted));
    if (!hasEffort)
      notices.push(`${cli.label} lists no effort ${shown(wanted)} for this model, so it uses its usual one.`);
    return {
      ...options,
      // The agent's own CLI is left for its file to name, since an untrusted file is held to more.
      cli: options.cli || !agent?.cli ? cli.name : undefined,
      agent: agentName,
      role,
      model,
      reasoning_effort: hasEffort ? wanted : undefined,
      worktree: worktree ?? (isolation && true),
    };
  }

  /** The CLIs that are named, or else the run's own, by their proper names. It refuses one that is not installed. */
  namedClis(names: string[] = []): string[] | undefined {
    if (names.length === 0) return this.usualCli ? [this.usualCli] : undefined;
    const { cwd, env } = this.caller;
    const clis = names.map((name) => namedCli(loadConfig(this.engine.home, cwd, env).config, name));
    for (const cli of clis) checkCliInstalled(cli, env);
    return clis.map(({ name }) => name);
  }

  /** The same, or else every one that is logged in. It refuses if there is none. */
  async usableClis(wanted?: string[]): Promise<string[]> {
    const named = this.namedClis(wanted);
    if (named) return named;
    const { home, ports } = this.engine;
    const { cwd, env } = this.caller;
    const { config } = loadConfig(home, cwd, env);
    const real = defaultClis(config, env);
    const usable = await Promise.all(
      real.map((cli) => isUsable(ports, cli, cwd, environmentForCli(env, config, cli, cwd))),
    );
    const names = real.filter((_, index) => usable[index]).map(({ name }) => name);
    return names.length > 0 ? names : [(await this.firstUsable(config, [])).name];
  }

  private standInFor(name: string): (typeof BUILT_IN_TYPES)[string] | undefined {
    const { engine, caller } = this;
    const type = name.trim().toLowerCase();
    if (!Object.hasOwn(BUILT_IN_TYPES, type)) return undefined;
    return knowsAgent(loadAgents(engine.home, caller.cwd, caller.env), name) ? undefined : BUILT_IN_TYPES[type];
  }

  private async firstUsable(config: Config, preferred: string[]): Promise<Cli> {
    const { cwd, env } = this.caller;
    const cli =
      this.usable.get(`${preferred}`) ?? (await firstUsableCli(this.engine.ports, config, cwd, env, preferred));
    this.usable.set(`${preferred}`, cli);
    return cli;
  }

  private async offers(config: Config, cli: Cli, model: string | undefined, effort: string): Promise<boolean> {
    if (cli.name === 'claude') return CLAUDE_EFFORTS.includes(effort);
    if (!cli.capabilities.effort) return false;
    const { cwd, env } = this.caller;
    const place = { command: cli.command, cwd, env: environmentForListing(env, config, cli, cwd) };
    const { models } = await discoverModels(this.engine, cli, place, MODEL_LIST_MS);
    const used = model ?? config.subagents[cli.name]?.model;
    return models.find(({ id, isDefault }) => (used ? id === used : isDefault))?.efforts?.includes(effort) ?? false;
  }
}

/** Undefined leaves the model to the agent's file, the config and the CLI. */
function modelFor(config: Config, cli: Cli, named: string | undefined, agent: Agent | undefined, notices: string[]) {
  const model = named?.toLowerCase() === 'inherit' ? undefined : named;
  const aliases = config.subagents[cli.name]?.model_aliases ?? {};
  const alias = (model ?? agent?.model ?? '').toLowerCase();
  if (Object.hasOwn(aliases, alias)) return aliases[alias];
  if (!model || cli.name === 'claude' || model.includes('/') || !CLAUDE_MODEL.test(model)) return model;
  notices.push(
    `${cli.label} has no model ${model}, so it uses its default. subagents.${cli.name}.model_aliases in the config can name another.`,
  );
  return undefined;
}
