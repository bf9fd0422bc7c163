/** Runs inside pi, which has no approvals of its own and no flag for an MCP server. */
import { MCP_TOOL_TIMEOUT_MS } from '../common/adapter.ts';
import { ALLOWED, type ExtensionSettings, LOADED_STATUS, PERMISSION_TITLE, type ToolCall } from './protocol.ts';

interface Context {
  signal?: AbortSignal;
  ui: {
    input(title: string, placeholder: string, options: { signal?: AbortSignal }): Promise<string | undefined>;
    setStatus(key: string, text: string): void;
  };
}

interface Events {
  session_start: unknown;
  before_agent_start: { systemPromptOptions: { appendSystemPrompt?: string } };
  tool_call: ToolCall;
}

interface Pi {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): void;
  registerMcpServer(name: string, config: object): void;
}

/** pi would expand `$NAME` in a value, and run one that starts with `!`. */
const literal = (value: string) => value.replace(/[$!]/g, '$$$&');

export function extend(pi: Pi, settings: ExtensionSettings): void {
  for (const { name, env, ...server } of settings.mcpServers) {
    pi.registerMcpServer(name, {
      ...server,
      env: Object.fromEntries(Object.entries(env).map(([key, value]) => [key, literal(value)])),
      exposure: 'direct',
      timeout: MCP_TOOL_TIMEOUT_MS / 1000,
    });
  }

  // The flag for this would displace the user's own APPEND_SYSTEM.md.
  pi.on('before_agent_start', ({ systemPromptOptions: options }) => {
    options.appendSystemPrompt = [options.appendSystemPrompt, settings.instructions].filter(Boolean).join('\n\n');
  });

  pi.on('tool_call', async ({ toolName, input }, { ui, signal }) => {
    if (!settings.checksTools) return undefined;
    const verdict = await ui.input(PERMISSION_TITLE, JSON.stringify({ toolName, input }), { signal });
    return verdict === ALLOWED ? undefined : { block: true, reason: verdict ?? 'The turn was interrupted.' };
  });

  pi.on('session_start', (_event, { ui }) => ui.setStatus(LOADED_STATUS, 'yes'));
}
