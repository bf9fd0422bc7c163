import { acpCli } from './acp/cli.ts';
import { antigravity } from './antigravity/cli.ts';
import { claude } from './claude/cli.ts';
import { codex } from './codex/cli.ts';
import { type Cli, type CliDefinition, LEVELS, type Level, type Profile } from './common/adapter.ts';
import { copilot } from './copilot/cli.ts';
import { cursor } from './cursor/cli.ts';
import { droid } from './droid/cli.ts';
import { gemini } from './gemini/cli.ts';
import { goose } from './goose/cli.ts';
import { kimi } from './kimi/cli.ts';
import { mock } from './mock/cli.ts';
import { opencode } from './opencode/cli.ts';
import { pi } from './pi/cli.ts';
import { ptyCli } from './pty/cli.ts';
import { qwen } from './qwen/cli.ts';

const PRESETS = [gemini, qwen, copilot, droid, cursor, goose];

/** In the order in which they are tried when no CLI is named. */
export const BUILT_IN_CLIS: readonly Cli[] = [codex, claude, opencode, kimi, pi, antigravity, ...PRESETS, mock];

export interface NamedProfile extends Profile {
  name: string;
}

/** A built-in CLI's own name for one of its aliases. Any other name stays as it is. */
export function properName(name: string): string {
  return BUILT_IN_CLIS.find((cli) => cli.aliases?.includes(name))?.name ?? name;
}

export function findCli(
  name: string,
  { protocol, command, input_line, writable }: CliDefinition = {},
): Cli | undefined {
  if (protocol && command) {
    const own = protocol === 'pty' ? ptyCli(name, command, input_line) : acpCli(name, command);
    return writable ? own : withoutWorkspace(own);
  }
  const builtIn = BUILT_IN_CLIS.find((cli) => cli.name === name);
  return builtIn && command ? { ...builtIn, command } : builtIn;
}

/** A sandbox would break a program whose entry does not say where it keeps its state. */
function withoutWorkspace(cli: Cli): Cli {
  const { workspace: _profile, ...profiles } = cli.profiles;
  const { workspace: _name, ...commonProfiles } = cli.commonProfiles;
  return { ...cli, profiles, commonProfiles };
}

/** Takes the CLI's own profile names, the levels' names, and `auto` for what the CLI gets where nothing is configured. */
export function findProfile(cli: Cli, wanted: string): NamedProfile | undefined {
  const { workspace, full } = cli.commonProfiles;
  const common = Object.entries({ ...cli.commonProfiles, auto: workspace ?? full });
  const name = common.find(([name]) => name === bare(wanted))?.[1] ?? wanted;
  return profilesOf(cli).find((profile) => bare(profile.name) === bare(name));
}

const bare = (name: string) => name.toLowerCase().replace(/[-_\s]/g, '');

export const isAuto = (profile: string) => bare(profile) === 'auto';

/** Every name that a CLI takes for a profile. */
export function profileNames(cli: Cli): string[] {
  return [...new Set(['auto', ...Object.keys(cli.commonProfiles), ...Object.keys(cli.profiles)])];
}

export function isWider(level: Level, than: Level): boolean {
  return LEVELS.indexOf(level) > LEVELS.indexOf(than);
}

export function narrowest(first: Level, ...others: (Level | undefined)[]): Level {
  return others.reduce<Level>((least, level) => (level && isWider(least, level) ? level : least), first);
}

/** Between two of one level, the one that a common name stands for wins: it is the one made to run unattended. */
export function widestProfile(cli: Cli, ceiling: Level): NamedProfile | undefined {
  const common: string[] = Object.values(cli.commonProfiles);
  const rank = ({ name, level }: NamedProfile) => LEVELS.indexOf(level) * 2 + Number(common.includes(name));
  return profilesOf(cli)
    .filter(({ level }) => !isWider(level, ceiling))
    .sort((a, b) => rank(b) - rank(a))[0];
}

export function profilesOf(cli: Cli): NamedProfile[] {
  return Object.entries(cli.profiles).map(([name, profile]) => ({ name, ...profile }));
}
