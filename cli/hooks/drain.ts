/** Slips what is waiting into a conversation: reports of its native subagents, and word of Squad's jobs. */

import { type Environment, type Home, textInWords, writePrivateFile } from '../../engine/base/index.ts';
import {
  type ContextSettings,
  claimNotice,
  claudeAgentId,
  loadContextSettings,
  untoldNotices,
} from '../../engine/config/index.ts';
import { TOOL_WORDING } from '../../mcp/wording.ts';
import { type HookInput, type HookOutput, tell } from './protocol.ts';
import { readObject, SessionState } from './state.ts';

const settingsFile = (home: Home) => home.path('hook-settings.json');

/** The drain has no time to parse YAML, so the observer passes on its part of Squad's config before each report. */
export function leaveDrainSettings(
  home: Home,
  { state_dir, drain_batch_max, system_message }: Partial<ContextSettings>,
): void {
  const json = JSON.stringify({ state_dir, drain_batch_max, system_message });
  if (json !== JSON.stringify(readObject(settingsFile(home)) ?? {})) writePrivateFile(settingsFile(home), json);
}

export function drain(home: Home, env: Environment, input: HookInput): HookOutput | undefined {
  const { settings } = loadContextSettings(home, env, readObject(settingsFile(home)));
  const lines = new SessionState(settings.state_dir, input.session_id).takeReports(
    input.agent_id,
    settings.drain_batch_max,
  );
  // Squad's jobs belong to the main conversation, which may outlast any of its subagents.
  for (const { id, text } of input.agent_id ? [] : untoldNotices(home, claudeAgentId(input.session_id))) {
    if (lines.length < settings.drain_batch_max && claimNotice(home, id))
      lines.push(`[squad] ${textInWords(text, TOOL_WORDING)}`);
  }
  return lines.length > 0 ? tell(input, lines, settings.system_message) : undefined;
}
