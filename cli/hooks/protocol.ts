/** What Claude Code gives a hook, and what it takes back. */
import { preview } from '../../adapters/text/text.ts';

const LINE_CHARS = 600;

export interface HookInput {
  hook_event_name: string;
  session_id: string;
  cwd?: string;
  /** The native subagent that the event happened in. Absent in the main conversation. */
  agent_id?: string;
  agent_type?: string;
  agent_transcript_path?: string;
  model?: string;
  context_window?: { context_window_size?: number };
  tool_name?: string;
  tool_input?: { to?: unknown };
}

export interface HookOutput {
  /** For the person. */
  systemMessage?: string;
  hookSpecificOutput: {
    hookEventName: string;
    /** For the model. */
    additionalContext?: string;
    permissionDecision?: 'deny' | 'ask';
    permissionDecisionReason?: string;
  };
}

/** Models choose the names in a line, and must not be able to start another line with them. */
export function safeLine(text: string): string {
  return preview(text.replace(/[\p{C}\u2028\u2029]/gu, ' '), LINE_CHARS);
}

export function tell(input: HookInput, lines: string[], isShown: boolean): HookOutput {
  const text = lines.map(safeLine).join('\n');
  return {
    systemMessage: isShown ? text : undefined,
    hookSpecificOutput: { hookEventName: input.hook_event_name, additionalContext: text },
  };
}
