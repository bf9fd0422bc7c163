/** Kimi's ACP updates that need a second look. */
import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { contentOf } from '../acp/tool-calls.ts';
import type { CliEvent } from '../common/adapter.ts';
import { parseJsonLine } from '../process/lines.ts';

const COMPACTION_CHATTER =
  /^(Compacting conversation context(…$| with instruction: )|Compaction cancelled\.$|Compaction is blocked by the current turn;)/;
const COMPACTION_REPORT = /^Compaction completed\.\n- Messages compacted: [\d,]+\n- Tokens before: ([\d,]+)\n/;

/** Kimi tells of a compaction in the model's voice. */
export function compactionEvent(update: SessionUpdate): CliEvent | undefined {
  if (update.sessionUpdate !== 'agent_message_chunk' || update.content.type !== 'text') return undefined;
  const before = COMPACTION_REPORT.exec(update.content.text)?.[1];
  if (before) return { type: 'compaction', trigger: 'auto', preTokens: Number(before.replaceAll(',', '')) };
  return COMPACTION_CHATTER.test(update.content.text) ? { type: 'activity' } : undefined;
}

/** Until a call is approved, its arguments are only there as text, and its permission request cuts them short. */
export function withArguments(update: SessionUpdate): SessionUpdate {
  if (update.sessionUpdate !== 'tool_call' && update.sessionUpdate !== 'tool_call_update') return update;
  if (update.rawInput || update.status === 'completed' || update.status === 'failed') return update;
  const text = contentOf(update).trimEnd();
  const rawInput = text.endsWith('}') ? parseJsonLine(text) : undefined;
  const name = update.status === 'pending' ? update.title : undefined;
  return { ...update, name, rawInput };
}
