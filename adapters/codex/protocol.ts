/** The parts of the app-server protocol that Squad reads. `codex app-server generate-ts` prints all of it. */

export interface Item {
  type: string;
  id: string;
  status?: string;
  clientId?: string | null;
  text?: string;
  phase?: string | null;
  delivery?: string | null;
  questions?: { title: string; options: string[] | null }[] | null;
  command?: string;
  aggregatedOutput?: string | null;
  changes?: { path: string; diff: string; kind?: { move_path?: string | null } }[];
  server?: string;
  tool?: string;
  arguments?: unknown;
  result?: { content?: { text?: string }[] } | null;
  error?: { message: string } | null;
  query?: string;
  path?: string;
  prompt?: string | null;
  /** Of a `subAgentActivity`: what happened, and to which of Codex's own agents. */
  kind?: string;
  agentThreadId?: string;
}

export interface TurnError {
  message: string;
  codexErrorInfo?: string | Record<string, { httpStatusCode?: number | null }> | null;
  additionalDetails?: string | null;
}

export interface Turn {
  id: string;
  status: string;
  error?: TurnError | null;
  /** Once it has ended, its last message. */
  items?: Item[];
}

export interface HookRun {
  eventName: string;
  status: string;
  entries: { text: string }[];
}

export interface Tokens {
  totalTokens: number;
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
}

export interface TokenUsage {
  total: Tokens;
  last: Tokens;
  modelContextWindow: number | null;
}

type LimitWindow = { usedPercent: number; resetsAt: number | null } | null;

export interface RateLimits {
  /** `codex` for the account's own limit. Any other is that of one model. */
  limitId?: string | null;
  rateLimitReachedType?: string | null;
  primary?: LimitWindow;
  secondary?: LimitWindow;
}

export type Notification = { params: { threadId?: string; turnId?: string } } & (
  | { method: 'turn/started' | 'turn/completed'; params: { turn: Turn } }
  | { method: 'item/started' | 'item/completed'; params: { item: Item } }
  | { method: 'item/agentMessage/delta'; params: { itemId: string; delta: string } }
  | { method: 'thread/tokenUsage/updated'; params: { tokenUsage: TokenUsage } }
  | { method: 'account/rateLimits/updated'; params: { rateLimits: RateLimits } }
  | { method: 'model/rerouted'; params: { toModel: string } }
  | { method: 'hook/completed'; params: { run: HookRun } }
  | { method: 'thread/closed' }
  | { method: 'warning' | 'guardianWarning'; params: { message: string } }
  | { method: 'configWarning'; params: { summary: string; details?: string | null } }
  | { method: 'mcpServer/startupStatus/updated'; params: { name: string; status: string; error?: string | null } }
  | { method: 'error'; params: { error: TurnError; willRetry: boolean } }
);

export type ServerRequest = { params: { reason?: string | null } } & (
  | {
      method: 'item/commandExecution/requestApproval';
      params: { command?: string | null; cwd?: string | null; networkApprovalContext?: { host: string } | null };
    }
  | { method: 'item/fileChange/requestApproval'; params: { itemId: string } }
  | { method: 'item/permissions/requestApproval'; params: { permissions: object } }
  | {
      method: 'mcpServer/elicitation/request';
      params: {
        serverName: string;
        message: string;
        _meta?: { codex_approval_kind?: string; tool_params?: unknown } | null;
      };
    }
  | {
      method: 'item/tool/requestUserInput';
      params: {
        questions: { id: string; question: string; options: { label: string; description: string }[] | null }[];
      };
    }
);

export interface OpenedThread {
  thread: { id: string; path: string | null };
  model: string;
}

export interface Account {
  account: { type: string } | null;
  requiresOpenaiAuth: boolean;
}

export interface ConfigReply {
  config: UserConfig;
  /** Has a key, such as `a.b`, for each setting that some file or flag gives. */
  origins: Record<string, unknown>;
}

export interface UserConfig {
  default_permissions?: string | null;
  developer_instructions?: string | null;
  model_provider?: string | null;
  model_providers?: Record<string, { request_max_retries?: number | null }>;
  sandbox_workspace_write?: {
    writable_roots?: string[];
    network_access?: boolean;
    exclude_tmpdir_env_var?: boolean;
    exclude_slash_tmp?: boolean;
  } | null;
}

export interface ListedModel {
  id: string;
  displayName: string;
  isDefault: boolean;
  supportedReasoningEfforts: { reasoningEffort: string }[];
  defaultReasoningEffort: string;
  inputModalities?: string[];
}
