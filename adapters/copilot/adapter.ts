import { type Launch, MCP_TOOL_TIMEOUT_MS } from '../common/adapter.ts';
import { valueAt } from '../common/settings.ts';
import { flag, handOver, presetAdapter } from '../presets/adapter.ts';
import { copilot } from './cli.ts';
import { CopilotSideChannel, SESSION_EVENTS } from './side-channel.ts';

const AGENT_MODE = 'https://agentclientprotocol.com/protocol/session-modes#agent';
const READING_TOOLS = ['view', 'grep', 'rg', 'glob'];
/** Its own agents can work on in the background after the turn. */
const AGENT_TOOLS = ['task', 'read_agent', 'list_agents', 'write_agent'];

export const copilotAdapter = presetAdapter(copilot, {
  args: ['--acp'],
  // Either variable would have it stop asking, and the first would also have it trust the repository.
  env: { COPILOT_ALLOW_ALL: 'false', COPILOT_ASSISTED_APPROVAL: 'false' },
  traits: {
    modes: { auto: AGENT_MODE, prompt: AGENT_MODE, readonly: AGENT_MODE },
    stopsAtDenial: true,
    alwaysAnswers: true,
    grantsTooMuch: true,
    hasModelFlag: true,
    // A turn waits for its other commands in the background.
    outlivesTurn: ({ rawInput }) => valueAt(rawInput, 'detach') === true,
    ownEvents: SESSION_EVENTS,
  },

  prepare(launch) {
    const servers = (launch.mcpServers ?? []).map(({ name }) => name);
    const tools =
      launch.profile === 'readonly'
        ? flag('--available-tools', [...READING_TOOLS, ...servers].join(','))
        : flag('--excluded-tools', AGENT_TOOLS.join(','));
    // A session offers no choice of effort for a model of the user's own provider. The flag serves for all.
    const model = [...flag('--model', launch.model), ...flag('--reasoning-effort', launch.effort)];
    return { args: [...tools, ...model, ...serverFlags(launch)], mcpServers: [], effort: undefined };
  },

  sideChannel: (_launch, listener) => new CopilotSideChannel(listener),
});

/** Over ACP it silently drops a server that is a program, so those are handed over in a file. */
function serverFlags(launch: Launch): string[] {
  const { mcpServers = [] } = launch;
  if (mcpServers.length === 0) return [];
  const entries = mcpServers.map(({ name, ...server }) => [
    name,
    { ...server, type: 'stdio', tools: ['*'], timeout: MCP_TOOL_TIMEOUT_MS },
  ]);
  const file = handOver(launch, 'copilot-servers.json', { mcpServers: Object.fromEntries(entries) });
  return [`--additional-mcp-config=@${file}`, ...mcpServers.map(({ name }) => `--allow-tool=${name}`)];
}
