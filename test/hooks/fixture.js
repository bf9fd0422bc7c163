import { claudeAgentId, untoldNotices } from '../../engine/config/notice-files.ts';

export const untoldIn = (squad, session) => untoldNotices(squad.home, claudeAgentId(session));

/** A transcript's row for one response of the model. */
export function response(tokens, { stop_reason = 'end_turn', model = 'claude-opus', ageMs = 0 } = {}) {
  const timestamp = new Date(Date.now() - ageMs).toISOString();
  return { timestamp, message: { model, stop_reason, usage: { input_tokens: tokens } } };
}

/** Plays Claude Code's side of the built hook, for one session. Each call gives the hook's output, if it has any. */
export function claudeSession(squad, session_id = 'session-1') {
  async function fire(hook_event_name, fields) {
    const input = JSON.stringify({ hook_event_name, session_id, cwd: squad.work, ...fields });
    const { code, stdout, stderr } = await squad.run([], { program: 'squad-hook', input });
    if (code !== 0) throw new Error(`The hook exited with ${code}: ${stderr}`);
    if (!stdout) return undefined;
    const { hookSpecificOutput, ...rest } = JSON.parse(stdout);
    return { ...hookSpecificOutput, ...rest };
  }
  const transcribe = (id, rows, folder = '') =>
    squad.write(`subagents/${folder}agent-${id}.jsonl`, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  return {
    fire,
    transcribe,
    stop(agent_id, rows, { folder = '', ...sidecar } = {}) {
      squad.write(`subagents/${folder}agent-${agent_id}.meta.json`, JSON.stringify(sidecar));
      return fire('SubagentStop', { agent_id, agent_transcript_path: transcribe(agent_id, rows, folder) });
    },
    drain: (agent_id) => fire('PostToolUse', { agent_id }),
    send: (to, agent_id) => fire('PreToolUse', { agent_id, tool_name: 'SendMessage', tool_input: { to } }),
  };
}
