/** What the configuration needs to know of the CLIs and their permission profiles. */

import { BUILT_IN_CLIS, findCli, findProfile, isWider, profileNames } from '../../adapters/catalog.ts';
import { shown, suggestion } from '../base/index.ts';
import type { OwningCli } from './setting.ts';

/** False where either profile is unknown, since nothing then shows that it narrows. */
export function isNoWider(next: string, current: string | undefined, { name, definition }: OwningCli): boolean {
  const cli = findCli(name, definition);
  const [wanted, held] = [next, current ?? 'auto'].map((profile) => cli && findProfile(cli, profile));
  return wanted !== undefined && held !== undefined && !isWider(wanted.level, held.level);
}

/** Only a near miss is a fault: Agent Squad's files and other people's projects name CLIs that may be absent here. */
export function nameFault({ name, definition }: OwningCli): string | undefined {
  if (findCli(name, definition)) return undefined;
  const builtIn = BUILT_IN_CLIS.flatMap((cli) => (cli.isPreset ? [] : cli.name));
  const meant = suggestion(name, builtIn);
  return meant && `unknown CLI. Did you mean ${shown(meant)}? One of your own needs a protocol and a command`;
}

/**
 * Why a CLI cannot take a profile, if it cannot. A CLI that Squad does not know is refused when it is used, and so
 * is a preset, since a file may have been written for someone's own CLI of that name.
 */
export function profileFault(profile: string, { name, definition }: OwningCli): string | undefined {
  const cli = findCli(name, definition);
  if (!cli || cli.isPreset || findProfile(cli, profile)) return undefined;
  const names = profileNames(cli);
  const meant = suggestion(profile, names);
  return `takes one of ${names.join(', ')}, not ${shown(profile)}${meant ? `. Did you mean ${shown(meant)}?` : ''}`;
}
