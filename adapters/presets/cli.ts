/** What the presets have in common as plain facts. A preset is an ACP agent that Squad can run with no config. */
import { ACP_CAPABILITIES, ACP_PROFILES } from '../acp/cli.ts';
import type { Cli, Level } from '../common/adapter.ts';
import { locate } from '../process/locate.ts';

type Facts = Omit<Cli, 'capabilities' | 'profiles' | 'commonProfiles'> & {
  /** Those that the protocol has and this agent lacks. */
  lacks: (keyof Cli['capabilities'])[];
  /** What each of the two narrow levels comes to. One that is absent cannot be enforced, and is refused. */
  narrowLevels: Partial<Record<'prompt' | 'readonly', string>>;
};

export function preset({ lacks, narrowLevels, providerVariables, ...facts }: Facts): Cli {
  const narrow = Object.entries(narrowLevels).map(([level, summary]) => [level, { level: level as Level, summary }]);
  const { workspace, full } = ACP_PROFILES.profiles;
  const profiles = { workspace, full: { ...full, summary: 'Allows every tool.' }, ...Object.fromEntries(narrow) };
  return {
    ...facts,
    isPreset: true,
    needsTrust: true,
    capabilities: { ...ACP_CAPABILITIES, ...Object.fromEntries(lacks.map((name) => [name, false])) },
    profiles,
    commonProfiles: { ...Object.fromEntries(Object.keys(profiles).map((level) => [level, level])), full: 'full' },
    // Credentials are kept for every CLI that a subagent might start, and one that is not installed needs none.
    providerVariables: (place) => (locate(place.command[0] ?? '', place.env.PATH) && providerVariables?.(place)) || [],
  };
}
