/** A launch as Claude Code's command line. Every value is joined to its flag, so none can be read as a flag. */

import { type Launch, MCP_TOOL_TIMEOUT_MS } from '../common/adapter.ts';
import { invalid } from '../common/failure.ts';
import { saveStateFile } from '../common/state-file.ts';
import { harmlessSettings, untrustedArguments } from './project.ts';

const MODES: Record<string, string> = {
  claude_auto: 'bypassPermissions',
  claude_workspace: 'acceptEdits',
  claude_prompt: 'default',
  claude_plan: 'plan',
  claude_readonly: 'default',
};

const TOOLS_BY_KIND = new Map([
  ['read', ['Read']],
  ['grep', ['Grep']],
  ['find', ['Glob']],
  ['ls', ['Glob']],
  ['bash', ['Bash']],
  ['edit', ['Edit', 'NotebookEdit']],
  ['write', ['Write']],
  ['web_fetch', ['WebFetch']],
  ['web_search', ['WebSearch']],
]);

const READING_TOOLS = ['Read', 'Grep', 'Glob'];
/** These start work that goes on, or wakes the model, after the turn's result. */
const OUTLASTING_TOOLS = ['Workflow', 'ScheduleWakeup', 'CronCreate', 'Monitor', 'RemoteTrigger'];
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

export const asksPermission = ({ profile }: Launch) => profile === 'claude_prompt' || profile === 'claude_plan';

const cannotBypass = ({ profile, wrapper }: Launch) =>
  profile === 'claude_auto' && !wrapper && process.getuid?.() === 0;

export function argumentsFor(launch: Launch, sessionId: string): string[] {
  const mode = cannotBypass(launch) ? 'acceptEdits' : MODES[launch.profile];
  if (!mode) throw invalid(`Claude Code has no profile ${launch.profile}`);
  return [
    `${launch.nativeId ? '--resume' : '--session-id'}=${sessionId}`,
    `--permission-mode=${mode}`,
    '--permission-prompt-tool=stdio',
    '--include-partial-messages',
    // Only these carry the reason of a hook that stops a turn.
    '--include-hook-events',
    `--disallowedTools=${OUTLASTING_TOOLS.join(',')}`,
    ...modelArguments(launch),
    ...toolArguments(launch),
    ...settingsArguments(launch),
    ...fileArguments(launch),
  ];
}

/** Where the launch gets less than it asked for. */
export function noticesFor(launch: Launch): string[] {
  const isHandedOver = (tool: string) =>
    launch.mcpServers?.some(({ name }) => `${tool}__`.startsWith(`mcp__${name}__`));
  const hidden = (Array.isArray(launch.tools) ? launch.tools : []).filter(
    (tool) => tool.startsWith('mcp__') && !isHandedOver(tool),
  );
  const notices =
    hidden.length > 0 ? [`A tool list hides Claude Code's own MCP servers, so it lacks ${hidden.join(', ')}.`] : [];
  if (cannotBypass(launch))
    notices.push('Claude Code refuses to bypass permissions as root, so claude_auto only accepts edits.');
  return notices;
}

function modelArguments({ model, effort }: Launch): string[] {
  // Claude would only warn, and go on with its default.
  if (effort && !EFFORTS.includes(effort)) {
    throw invalid(`Claude Code has no effort ${effort}. It takes ${EFFORTS.join(', ')}`);
  }
  return [...(model ? [`--model=${model}`] : []), ...(effort ? [`--effort=${effort}`] : [])];
}

function toolArguments({ profile, tools, mcpServers = [] }: Launch): string[] {
  let offered = Array.isArray(tools) ? tools.flatMap((tool) => TOOLS_BY_KIND.get(tool) ?? tool) : undefined;
  const approved = mcpServers.map(({ name }) => `mcp__${name}`);
  const args: string[] = [];
  if (profile === 'claude_plan') offered?.push('ExitPlanMode');
  if (profile === 'claude_readonly') {
    // Plan mode still runs commands.
    offered = [...READING_TOOLS, 'AskUserQuestion'].filter((tool) => offered?.includes(tool) ?? true);
    approved.push(...offered.filter((tool) => READING_TOOLS.includes(tool)));
  }
  if (offered) args.push(`--tools=${[...new Set(offered)].join(',')}`);
  // `--tools` leaves MCP tools in place.
  if (offered || tools === 'builtins') args.push('--strict-mcp-config');
  if (approved.length > 0) args.push(`--allowedTools=${approved.join(',')}`);
  return args;
}

function settingsArguments(launch: Launch): string[] {
  const { profile, untrusted } = launch;
  const settings = {
    ...(untrusted && harmlessSettings(untrusted)),
    // A hook is a command too.
    ...(profile === 'claude_readonly' && { disableAllHooks: true }),
  };
  if (Object.keys(settings).length === 0) return [];
  const file = saveStateFile(launch, 'claude-settings.json', JSON.stringify(settings));
  return [`--settings=${file}`, ...(untrusted ? untrustedArguments(untrusted) : [])];
}

function fileArguments(launch: Launch): string[] {
  const { instructions, mcpServers = [] } = launch;
  const save = (name: string, content: string) => saveStateFile(launch, name, content);
  const args: string[] = [];
  if (instructions) {
    // With the snapshot, a resumed conversation would keep its first instructions.
    args.push(
      `--append-system-prompt-file=${save('claude-instructions.md', instructions)}`,
      '--system-prompt-snapshot=off',
    );
  }
  if (mcpServers.length > 0) {
    const servers = mcpServers.map(({ name, ...server }) => [
      name,
      { ...server, alwaysLoad: true, timeout: MCP_TOOL_TIMEOUT_MS },
    ]);
    args.push(`--mcp-config=${save('claude-mcp.json', JSON.stringify({ mcpServers: Object.fromEntries(servers) }))}`);
  }
  return args;
}
