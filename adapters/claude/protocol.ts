/** The parts of Claude Code's stream-json protocol that Squad reads. */
import type { ToolInput } from '../common/tool-input.ts';

export type Block =
  | { type: 'text'; text: string }
  | { type: 'tool_use'; id: string; name: string; input: ToolInput }
  | { type: 'tool_result'; tool_use_id: string; is_error?: boolean; content?: string | { text?: string }[] };

export interface ApiUsage {
  input_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
  output_tokens?: number | null;
}

export type StreamEvent =
  | { type: 'message_start'; message: { id: string; model: string; usage: ApiUsage } }
  | { type: 'content_block_delta'; delta: { text?: string } }
  | { type: 'message_delta'; delta?: { stop_reason?: string | null }; usage?: ApiUsage };

interface ModelUsage {
  inputTokens: number;
  cacheReadInputTokens: number;
  cacheCreationInputTokens: number;
  outputTokens: number;
  costUSD: number;
}

export interface Result {
  type: 'result';
  subtype: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
  stop_reason?: string | null;
  terminal_reason?: string;
  prompt_ending?: { kind: string };
  num_turns?: number;
  api_error_status?: number | null;
  origin?: { kind: string };
  user_message_uuids?: string[];
  model_usage_since_last_result?: Record<string, ModelUsage>;
}

export interface Retry {
  type: 'system';
  subtype: 'api_retry';
  attempt: number;
  retry_delay_ms: number;
  error_status: number | null;
  error: string;
  usage_limit?: { rate_limit_type?: string; resets_at: number };
}

export interface RateLimitInfo {
  status: string;
  /** In epoch seconds. */
  resetsAt?: number;
  rateLimitType?: string;
}

export interface ToolRequest {
  subtype: string;
  tool_name: string;
  input: ToolInput;
  permission_suggestions?: { type: string }[];
}

export type Message = { parent_tool_use_id?: string | null } & (
  | { type: 'stream_event'; event: StreamEvent }
  | {
      type: 'assistant';
      error?: string;
      api_error_params?: { limit_kind?: string };
      message: { id: string; model: string; content: Block[] };
    }
  | { type: 'user'; message: { content: string | Block[] } }
  | {
      type: 'system';
      subtype: 'compact_boundary';
      compact_metadata: { trigger: 'auto' | 'manual'; pre_tokens: number; post_tokens?: number };
    }
  | { type: 'system'; subtype: 'status'; status: string | null; user_message_uuids?: string[] }
  | {
      type: 'system';
      subtype: 'informational';
      content: string;
      prevent_continuation?: boolean;
      prompt_submit_outcome?: { reason?: string };
    }
  | { type: 'system'; subtype: 'hook_response'; stdout?: string }
  | { type: 'system'; subtype: 'background_tasks_changed'; tasks: { task_id: string; ambient?: boolean }[] }
  | Retry
  | Result
  | { type: 'command_lifecycle'; command_uuid: string; state: string }
  | { type: 'rate_limit_event'; rate_limit_info: RateLimitInfo }
  | { type: 'control_request'; request_id: string; request: ToolRequest }
  | { type: 'control_response'; response: { request_id: string; response?: unknown; error?: string } }
);

export interface Initialized {
  models: { value: string; displayName?: string; supportedEffortLevels?: string[] }[];
}
