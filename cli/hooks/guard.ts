/** Steps in before more work goes to a native subagent that is full. */

import { statSync } from 'node:fs';
import type { ContextSettings } from '../../engine/config/index.ts';
import { type HookInput, type HookOutput, tell } from './protocol.ts';
import { agentLevel, agentReport } from './report.ts';
import { type AgentRecord, SessionState } from './state.ts';
import { measureTranscript } from './transcript.ts';

const MAX_RESCANNED_BYTES = 50_000_000;

export async function guard(settings: ContextSettings, input: HookInput): Promise<HookOutput | undefined> {
  const { agent_id: sender, tool_input: { to } = {} } = input;
  if (to === 'main') return undefined;
  const state = new SessionState(settings.state_dir, input.session_id);
  const stored = state
    .agents()
    .find(
      ({ name, agent_id, parent_agent_id }) => parent_agent_id === (sender ?? null) && (to === name || to === agent_id),
    );
  if (!stored) return undefined;
  const agent = await measuredAgain(stored);
  const level = agentLevel(settings, agent);
  if (level === 'ok') return undefined;

  const report = agentReport(settings, agent);
  const output = tell(input, [report], settings.system_message);
  if (level === 'warn') return output;
  if (settings.block_style === 'ask') {
    // Nobody may be there to answer for a subagent.
    if (sender) return output;
    const asking = { permissionDecision: 'ask', permissionDecisionReason: report } as const;
    return { hookSpecificOutput: { ...output.hookSpecificOutput, ...asking } };
  }
  if (!state.latch(sender, agent.agent_id, settings.deny_once_ttl_seconds * 1000)) return output;
  return {
    systemMessage: output.systemMessage,
    hookSpecificOutput: {
      hookEventName: input.hook_event_name,
      permissionDecision: 'deny',
      permissionDecisionReason: `${report}\nThe message was not sent. If it has to be this agent, send it again and it will go through.`,
    },
  };
}

/** The agent may have grown, or been compacted, since it stopped. */
async function measuredAgain(stored: AgentRecord): Promise<AgentRecord> {
  const bytes = statSync(stored.transcript, { throwIfNoEntry: false })?.size ?? 0;
  const fresh = bytes <= MAX_RESCANNED_BYTES ? await measureTranscript(stored.transcript) : undefined;
  if (!fresh) return stored;
  // A transcript that never reaches the stored size has lost rows, so a smaller figure from it proves nothing.
  const isWhole = fresh.isFinished && fresh.peak >= stored.current;
  return {
    ...stored,
    current: isWhole ? fresh.current : Math.max(fresh.current, stored.current),
    peak: Math.max(fresh.peak, stored.peak),
    compactions: Math.max(fresh.compactions, stored.compactions),
    stale: stored.stale && !isWhole,
  };
}
