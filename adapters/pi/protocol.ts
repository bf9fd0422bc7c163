/** The parts of pi's RPC protocol that Squad reads, and what Squad's extension adds to it. */

import type { McpServer } from '../common/adapter.ts';
import type { ToolInput } from '../common/tool-input.ts';

export const THINKING_LEVELS = ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];

/** The status that the extension sets once it is in place. */
export const LOADED_STATUS = 'squad:loaded';
/** The title of the dialog that carries a `ToolCall`. Any answer but `ALLOWED` is the reason for a denial. */
export const PERMISSION_TITLE = 'squad:permission';
export const ALLOWED = 'allowed';

export interface ExtensionSettings {
  checksTools: boolean;
  instructions?: string;
  mcpServers: McpServer[];
}

export interface ToolCall {
  toolName: string;
  input: ToolInput;
}

export interface PiModel {
  /** The kinds of content that it takes, such as `text` and `image`. */
  input?: string[];
  provider: string;
  id: string;
  name?: string;
  reasoning?: boolean;
  thinkingLevelMap?: Record<string, string | null>;
  contextWindow?: number;
}

export interface State {
  model?: PiModel;
  thinkingLevel: string;
  sessionFile: string;
}

export interface PiUsage {
  /** Without the cached ones. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  cost?: { total: number };
}

export type Content = { type: string; text?: string }[];

export interface AssistantMessage {
  role: 'assistant';
  content: Content;
  model: string;
  usage: PiUsage;
  stopReason: 'stop' | 'length' | 'toolUse' | 'error' | 'aborted';
  errorMessage?: string;
}

export interface UiRequest {
  type: 'extension_ui_request';
  id: string;
  method: string;
  title?: string;
  message?: string;
  placeholder?: string;
  options?: string[];
  timeout?: number;
  statusKey?: string;
  notifyType?: string;
}

export interface Response {
  type: 'response';
  id: string;
  command: string;
  error?: string;
  data?: { disposition?: 'started' | 'queued' | 'handled' };
}

export type Message =
  | Response
  | UiRequest
  | { type: 'agent_start' | 'agent_settled' }
  | { type: 'message_update'; assistantMessageEvent: { type: string; delta?: string } }
  | {
      type: 'message_end';
      message: AssistantMessage | { role: 'user'; content: Content | string } | { role: 'system' | 'toolResult' };
    }
  | { type: 'tool_execution_start'; toolCallId: string; toolName: string; args: ToolInput }
  | { type: 'tool_execution_end'; toolCallId: string; isError: boolean; result?: { content?: Content } }
  | { type: 'auto_retry_start'; attempt: number; errorMessage: string }
  | { type: 'extension_error'; extensionPath: string; error: string }
  | {
      type: 'compaction_end';
      reason: string;
      result?: { tokensBefore: number; estimatedTokensAfter?: number; usage?: PiUsage };
    };

export const textOf = (content: Content | string = []) =>
  typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join('');
