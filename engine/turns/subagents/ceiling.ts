/** Holds a subagent that gets more work to what the user allows by now. */

import { isWider, widestProfile } from '../../../adapters/catalog.ts';
import { SquadError } from '../../base/errors.ts';
import type { Config } from '../../config/schema.ts';
import { ceilingOf } from '../../config/setup/clis.ts';
import { cliOf, type Setup } from '../../config/setup/setup.ts';
import type { Caller } from '../../model/caller.ts';
import type { Subagent } from '../../model/subagent.ts';

/** Gives notices. What a person has granted with a flag stays, but only a person can give it work. */
export function keepToCeiling(config: Config, caller: Caller, subagent: Subagent): string[] {
  const { alias, setup } = subagent;
  const isOver = (each: Setup) => isWider(each.level, ceilingOf(config, each));
  const lowered = (each: Setup): Setup[] => {
    if (!isOver(each) || (each.is_granted && caller.isPerson)) return [each];
    const profile = !each.is_granted && widestProfile(cliOf(each), ceilingOf(config, each));
    return profile ? [{ ...each, profile: profile.name, level: profile.level }] : [];
  };
  const [now] = lowered(setup);
  const setting = `subagents.${setup.cli}.profile`;
  if (!now) {
    const message = `"${alias}" runs at the level ${setup.level}, which is more than ${setting} allows you to use.`;
    throw new SquadError('validation_error', message, 'Start a new subagent.');
  }
  Object.assign(subagent, { setup: now, fallback: subagent.fallback.flatMap(lowered) });
  return now === setup ? [] : [`"${alias}" goes on at the level ${now.level}, which is what ${setting} now allows.`];
}
