/** A launch, in the terms of `thread/start` and `turn/start`. */
import { type Launch, MCP_TOOL_TIMEOUT_MS } from '../common/adapter.ts';
import { PERMISSIONS, permissionProfile } from './own-sandbox.ts';
import type { ConfigReply, UserConfig } from './protocol.ts';

export const asksPermission = (launch: Launch) => launch.profile === 'codex_prompt';

export const usesOwnSandbox = ({ profile, wrapper }: Launch) =>
  profile === 'codex_workspace_auto' || (profile === 'codex_sandbox' && !wrapper);

/** Where Squad's sandbox cannot run, neither can Codex's, so a command would fail in it instead of asking. */
const hasNoSandbox = (launch: Launch) => asksPermission(launch) && launch.mayEdit !== undefined;

export function threadSettings(launch: Launch, reply: ConfigReply): object {
  const user = reply.config;
  return {
    cwd: launch.cwd,
    model: launch.model,
    // A writable thread makes Codex save the repository as trusted and run the servers in its config.
    // So the thread is read-only, and each turn brings its own sandbox.
    sandbox: 'read-only',
    approvalPolicy: approvalPolicy(launch),
    approvalsReviewer: 'user',
    developerInstructions:
      launch.instructions && [user.developer_instructions, launch.instructions].filter(Boolean).join('\n\n'),
    config: {
      'features.default_mode_request_user_input': true,
      // A goal has Codex start one turn after another by itself, when the job has ended.
      'features.goals': false,
      ...(usesOwnSandbox(launch) && { [`permissions.${PERMISSIONS}`]: permissionProfile(launch, reply) }),
      ...fewerRetries(user),
      ...mcpServers(launch),
    },
  };
}

export function turnSettings(launch: Launch): object {
  const sandbox = usesOwnSandbox(launch) ? { permissions: PERMISSIONS } : { sandboxPolicy: sandboxPolicy(launch) };
  return { effort: launch.effort, ...sandbox };
}

function approvalPolicy(launch: Launch): string {
  if (hasNoSandbox(launch)) return 'untrusted';
  return asksPermission(launch) ? 'on-request' : 'never';
}

function sandboxPolicy(launch: Launch): object {
  if (launch.profile === 'codex_sandbox') return { type: 'externalSandbox', networkAccess: 'enabled' };
  return { type: launch.profile === 'codex_full_auto' || hasNoSandbox(launch) ? 'dangerFullAccess' : 'readOnly' };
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
