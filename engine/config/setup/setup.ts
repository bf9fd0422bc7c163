import { findCli } from '../../../adapters/catalog.ts';
import type { Cli, CliDefinition, Launch, Level } from '../../../adapters/common/adapter.ts';

/** A CLI with the options that it runs under, fixed when the subagent is made. */
export interface Setup {
  cli: string;
  definition: CliDefinition;
  profile: string;
  level: Level;
  /** A person has granted that level with a flag, beyond what the config gave. */
  is_granted?: true;
  model?: string;
  effort?: string;
  tools?: Launch['tools'];
}

export function cliOf({ cli, definition }: Pick<Setup, 'cli' | 'definition'>): Cli {
  const found = findCli(cli, definition);
  if (!found) throw new Error(`this version of Squad has no adapter for ${cli}`);
  return found;
}
