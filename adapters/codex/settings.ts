/** A launch, in the terms of `thread/start` and `turn/start`. */
import { type Launch, MCP_TOOL_TIMEOUT_MS } from '../adapter.ts';
import type { UserConfig } from './protocol.ts';

export const asksPermission = (launch: Launch) => launch.profile === 'codex_prompt';

export function threadSettings(launch: Launch, user: UserConfig): object {
  return {
    cwd: launch.cwd,
    model: launch.model,
    // A writable thread makes Codex save the repository as trusted and run the servers in its config.
    // So the thread is read-only, and each turn brings its own sandbox.
    sandbox: 'read-only',
    approvalPolicy: asksPermission(launch) ? 'on-request' : 'never',
    approvalsReviewer: 'user',
    developerInstructions:
      launch.instructions && [user.developer_instructions, launch.instructions].filter(Boolean).join('\n\n'),
    config: {
      'features.default_mode_request_user_input': true,
      // A goal has Codex start one turn after another by itself, when the job has ended.
      'features.goals': false,
      ...fewerRetries(user),
      ...mcpServers(launch),
    },
  };
}

export function turnSettings(launch: Launch, user: UserConfig): object {
  return { effort: launch.effort, sandboxPolicy: sandboxPolicy(launch.profile, user) };
}

function sandboxPolicy(profile: string, { sandbox_workspace_write: own }: UserConfig): object {
  if (profile === 'codex_full_auto') return { type: 'dangerFullAccess' };
  if (profile !== 'codex_workspace_auto') return { type: 'readOnly' };
  return {
    type: 'workspaceWrite',
    writableRoots: own?.writable_roots,
    networkAccess: own?.network_access,
    excludeTmpdirEnvVar: own?.exclude_tmpdir_env_var,
    excludeSlashTmp: own?.exclude_slash_tmp,
  };
}

/** Codex repeats a request four times before it reports anything. Only a provider of the user's own can be told not to. */
function fewerRetries({ model_provider: name, model_providers: providers }: UserConfig): object {
  const provider = name && !name.includes('.') ? providers?.[name] : undefined;
  return provider ? { [`model_providers.${name}.request_max_retries`]: 0 } : {};
}

function mcpServers(launch: Launch): object {
  const settings = {
    default_tools_approval_mode: 'approve',
    tool_timeout_sec: MCP_TOOL_TIMEOUT_MS / 1000,
    required: true,
    enabled: true,
  };
  return Object.fromEntries(
    (launch.mcpServers ?? []).map(({ name, ...server }) => [`mcp_servers.${name}`, { ...server, ...settings }]),
  );
}
