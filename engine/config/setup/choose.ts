/** Settles a subagent's profile, model and tools from what the caller, its agent, the config and its parent say. */

import { findProfile, isAuto, isWider, narrowest, widestProfile } from '../../../adapters/catalog.ts';
import type { Cli, Level } from '../../../adapters/common/adapter.ts';
import { forbidden, SquadError, stepTo } from '../../base/index.ts';
import type { FoundAgent } from '../agents/catalog.ts';
import { type Ceiling, enforceLimits } from '../agents/enforce.ts';
import { modelOn, profileLevelOf, untrustedCeiling } from '../agents/fit.ts';
import type { Config } from '../schema.ts';
import { ceilingOf, namedCli, setupOf } from './clis.ts';
import type { Setup } from './setup.ts';

export interface SetupRequest {
  profile?: string;
  model?: string;
  effort?: string;
  agent?: FoundAgent;
  /** The level of the subagent that asks. */
  parent?: Level;
  /** The level that a person has named in a flag. Only that may pass the one in the config. */
  granted?: Level;
  /** The level of the workflow's run that asks. It stands in for the config's, and is narrowed to it unless granted. */
  usual?: Level;
  /** The main agent that asks may itself change nothing. */
  isReadOnly?: boolean;
}

const OF_READ_ONLY_MAIN_AGENT: Ceiling = {
  level: 'readonly',
  because: 'the user runs its main agent in a read-only mode',
};

export function chooseSetup(config: Config, cli: Cli, request: SetupRequest): { setup: Setup; notices: string[] } {
  const { agent } = request;
  const notices = [...(agent?.notices ?? [])];
  const model = request.model ?? (agent && modelOn(cli, agent));
  if (agent?.model && !model)
    notices.push(`${cli.label} does not have the agent's model ${agent.model}, so it uses its own.`);
  const suits = agent && cli.capabilities.effort && (agent.cli ?? cli.name) === cli.name;
  const effort = request.effort ?? (suits ? agent.effort : undefined);
  const { tools, ceilings } = enforceLimits(cli, agent);
  const profile = chooseProfile(
    config,
    cli,
    request,
    request.isReadOnly ? [OF_READ_ONLY_MAIN_AGENT, ...ceilings] : ceilings,
    notices,
  );
  return { setup: marked(config, { ...setupOf(config, cli, { profile, model, effort }), tools }), notices };
}

function marked(config: Config, setup: Setup): Setup {
  return isWider(setup.level, ceilingOf(config, setup)) ? { ...setup, is_granted: true } : setup;
}

/** Each CLI under its widest profile that is no wider than the first one's. One that has none is left out. */
export function fallbackSetups(
  config: Config,
  names: string[],
  first: Setup,
  { agent, granted }: SetupRequest,
): Setup[] {
  return names.flatMap((name) => {
    const cli = namedCli(config, name);
    const { tools, ceilings } = enforceLimits(cli, agent);
    // A flag widens a fallback only where the config says nothing about it.
    const allowed = (!config.subagents[cli.name]?.profile && granted) || setupOf(config, cli, {}).level;
    const profile = widestProfile(cli, narrowest(first.level, allowed, ...ceilings.map(({ level }) => level)));
    if (!profile || cli.name === first.cli) return [];
    const model = agent && modelOn(cli, agent);
    return [marked(config, { ...setupOf(config, cli, { profile: profile.name, model }), tools })];
  });
}

/**
 * Whoever asks for more than the user has given runs at the user's level, and is told so. A profile that the caller
 * names is refused if its own agent or parent rules it out. Any other is narrowed.
 */
function chooseProfile(config: Config, cli: Cli, request: SetupRequest, limits: Ceiling[], notices: string[]): string {
  const { agent, parent, granted } = request;
  const usual = usualSetup(config, cli, request);
  const withinCeiling = <Asked extends { level: Level }>(asked: Asked, who: string) => {
    if (!isWider(asked.level, usual.level) || (granted && !isWider(asked.level, granted))) return asked;
    notices.push(
      `${who} asked for the level ${asked.level}, but the user allows ${cli.label} ${usual.level}, so it runs at that. Only the user can grant more, with subagents.${cli.name}.profile in Squad's config or when they start the subagent themselves.`,
    );
    return usual;
  };
  const own = agent?.profile === 'auto' ? undefined : agent?.profile;
  // An unknown name is refused here, so that a misspelt "readonly" never leaves a wider profile in force.
  const ownLevel =
    own === undefined ? undefined : (profileLevelOf(cli, own) ?? setupOf(config, cli, { profile: own }).level);
  const ceilings = [
    ...limits,
    parent && { level: parent, because: `its parent runs at the level ${parent}` },
    ownLevel && { level: ownLevel, because: `the agent ${agent?.name} is ${own}` },
  ].filter((ceiling) => ceiling !== undefined);

  if (request.profile !== undefined && !isAuto(request.profile)) {
    const { profile, level } = withinCeiling(setupOf(config, cli, { profile: request.profile }), 'The request');
    const passed = ceilings.find((ceiling) => isWider(level, ceiling.level));
    if (!passed) return profile;
    throw forbidden(
      `The profile ${request.profile} is too wide: ${passed.because}.`,
      'Leave the profile out, or name a narrower one.',
    );
  }

  const trusted = agent && untrustedCeiling(cli, usual.level, agent);
  const asked = ownLevel && { profile: findProfile(cli, own ?? '')?.name, level: ownLevel };
  const wanted = asked ? withinCeiling(asked, `The agent ${agent?.name}`) : usual;
  if (trusted && isWider(wanted.level, trusted)) {
    notices.push(
      `${agent?.path} is not trusted, so it runs no wider than ${trusted}. Read it, then run ${stepTo('trust')} there.`,
    );
  }
  const level = narrowest(wanted.level, trusted, ...ceilings.map((ceiling) => ceiling.level));
  const profile = level === wanted.level && wanted.profile ? wanted.profile : widestProfile(cli, level)?.name;
  if (profile && level === parent && level !== wanted.level)
    notices.push(`It runs under ${profile}, the widest profile of ${cli.label} within its parent's level, ${parent}.`);
  const lowering = level !== wanted.level && limits.find((ceiling) => ceiling.level === level);
  if (profile && lowering) notices.push(`It runs at the level ${level}, because ${lowering.because}.`);
  if (profile) return profile;
  const because = ceilings.find((ceiling) => ceiling.level === level)?.because ?? 'its file is not trusted';
  throw new SquadError(
    'permission_profile_unknown',
    `${cli.label} cannot enforce the level ${level}, and ${because}.`,
    'Use another CLI.',
  );
}

function usualSetup(config: Config, cli: Cli, { usual, granted }: SetupRequest): Setup {
  const configured = setupOf(config, cli, {});
  if (!usual || (!granted && !isWider(configured.level, usual))) return configured;
  return setupOf(config, cli, { profile: usual });
}
