import type { Launch } from '../common/adapter.ts';
import { invalid } from '../common/failure.ts';
import { handOver, presetAdapter } from '../presets/adapter.ts';
import { withSettings } from '../presets/added-settings.ts';
import { blockingHook, NO_BACKGROUND } from '../presets/hooks.ts';
import { droid } from './cli.ts';
import { withoutMentions } from './mentions.ts';
import { watchedServers } from './servers.ts';
import { fileThatDisablesHooks } from './settings.ts';
import { DroidSideChannel } from './side-channel.ts';

const READING_TOOLS = ['Read', 'LS', 'Grep', 'Glob', 'FetchUrl', 'WebSearch', 'TodoWrite', 'ToolSearch', 'Skill'];

export const droidAdapter = presetAdapter(droid, {
  // The registry's `acp-daemon` starts one of these for each session, and Squad has only one in a process.
  args: ['exec', '--output-format', 'acp'],
  env: { DROID_DISABLE_AUTO_UPDATE: 'true', FACTORY_DROID_AUTO_UPDATE_ENABLED: 'false' },
  traits: {
    modes: { auto: 'normal', prompt: 'normal', readonly: 'normal' },
    losesEarlyCancel: true,
    stopsAtDenial: true,
    grantsTooMuch: true,
    asksForBatches: true,
    alwaysAnswers: true,
    escapePrompt: withoutMentions,
  },

  // Over ACP it ignores the flags that remove tools, and runs what is on its allowlist unasked. Hooks still bind it.
  prepare(launch) {
    const disabling = launch.profile !== 'auto' && fileThatDisablesHooks(launch);
    if (disabling) {
      throw invalid(
        `Squad holds Droid to ${launch.profile} with hooks, which ${disabling} turns off. Remove hooksDisabled there, or use another CLI`,
      );
    }
    const settings = withSettings(launch.env.FACTORY_RUNTIME_SETTINGS_PATH ?? '', {
      hooks: { PreToolUse: hooksFor(launch) },
    });
    const env = { FACTORY_RUNTIME_SETTINGS_PATH: handOver(launch, 'droid-settings.json', settings) };
    return { env, mcpServers: watchedServers(launch) };
  },

  sideChannel: (launch, listener) => new DroidSideChannel(launch, listener),
});

function hooksFor({ profile, mcpServers = [] }: Launch) {
  if (profile === 'readonly') {
    const allowed = [...READING_TOOLS, ...mcpServers.map(({ name }) => `(mcp__)?${name}__.*`)];
    return [blockingHook(`^(?!(${allowed.join('|')})$).*`, 'Denied: you may only read and search.')];
  }
  return [
    // Such an agent is a process of its own, whose requests do not reach Squad and which can outlast the turn.
    blockingHook('^Task$', 'Subagents are turned off. Do this work yourself.'),
    blockingHook('^Execute$', NO_BACKGROUND, 'fireAndForget'),
  ];
}
