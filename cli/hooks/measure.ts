/** The hooks that measure a native subagent. They are rare enough to read Squad's config. */

import { type Environment, type Home, messageOf } from '../../engine/base/index.ts';
import { type ContextSettings, loadConfig, loadContextSettings, loadHomeConfig } from '../../engine/config/index.ts';
import { leaveDrainSettings } from './drain.ts';
import { guard } from './guard.ts';
import { observe } from './observe.ts';
import type { HookInput } from './protocol.ts';

export async function onStop(home: Home, env: Environment, input: HookInput): Promise<void> {
  const configured = configuredContext(home, env, input);
  leaveDrainSettings(home, configured);
  await observe(contextSettingsOf(home, env, configured), input);
}

export function onSend(home: Home, env: Environment, input: HookInput) {
  return guard(contextSettingsOf(home, env, configuredContext(home, env, input)), input);
}

function contextSettingsOf(home: Home, env: Environment, configured: Partial<ContextSettings>): ContextSettings {
  const { settings, problems } = loadContextSettings(home, env, configured);
  for (const problem of problems) console.error(problem);
  return settings;
}

/** A file with a fault is passed over, so that the guard stays on. */
function configuredContext(home: Home, env: Environment, { cwd = '.' }: HookInput): Partial<ContextSettings> {
  for (const load of [() => loadConfig(home, cwd, env).config, () => loadHomeConfig(home, env)]) {
    try {
      return load().context;
    } catch (error) {
      console.error(messageOf(error));
    }
  }
  return {};
}
