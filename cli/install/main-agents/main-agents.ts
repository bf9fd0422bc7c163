/** Where each coding CLI keeps its MCP servers, skills and permissions, and how it spells them. */

import { join, resolve } from 'node:path';
import { type Environment, expandTilde, userHome } from '../../../engine/base/index.ts';
import { CODEX_MAX_WAIT_MS } from '../../../mcp/main-agents.ts';
import { json, jsonc } from '../edit/json.ts';
import type { Path, Syntax } from '../edit/syntax.ts';
import { toml } from '../edit/toml.ts';

/** A key with its `value`, or an `item` of a list. Without a `file`, it stands in the one that has the entry. */
type Approval = { file?: [path: string, syntax: Syntax]; path: Path } & ({ value: string } | { item: unknown });

export interface MainAgentCli {
  name: string;
  /** The files that it reads servers from. A new entry goes into the first that exists, else into the last. */
  files: string[];
  /** Where Agent Squad's early releases put their entry. */
  formerFile?: string;
  syntax: Syntax;
  skills: string;
  serversKey: string;
  envKey: string;
  launch(command: string[]): object;
  /** Keys of the entry that the user may set otherwise. */
  defaults?: object;
  timeout: { key: string; unitMs: number };
  /** A limit on one call's wait that no timeout lifts. */
  longestWaitMs?: number;
  /** Where the main agent withholds its environment from servers: the list of the variables to pass on. */
  forwardKey?: string;
  /** The settings that take Squad's hooks. */
  hooksFile?: string;
  /** Absent where the main agent never asks. */
  approval?(server: string): Approval;
  /** For a main agent whose read-only mode would call any tool unasked: where that mode's rule for one tool stands. */
  readOnlyRule?(server: string, tool: string): Path;
}

const USUAL = {
  syntax: json,
  serversKey: 'mcpServers',
  envKey: 'env',
  launch: ([command, ...args]: string[]) => ({ command, args }),
};

export function hostsOf(env: Environment): MainAgentCli[] {
  const user = userHome(env);
  const directory = (variable: string, usual: string) => {
    const root = resolve(expandTilde(env[variable] ?? '', user) || resolve(user, usual));
    return (name: string) => join(root, name);
  };
  const codex = directory('CODEX_HOME', '.codex');
  const claude = directory('CLAUDE_CONFIG_DIR', '.claude');
  const opencode = directory('OPENCODE_CONFIG_DIR', directory('XDG_CONFIG_HOME', '.config')('opencode'));
  const kimi = directory('KIMI_CODE_HOME', '.kimi-code');
  const pi = directory('PI_CODING_AGENT_DIR', '.pi/agent');
  const antigravitySettings = join(user, '.gemini/antigravity-cli/settings.json');

  return [
    {
      ...USUAL,
      name: 'codex',
      files: [codex('config.toml')],
      syntax: toml,
      skills: codex('skills'),
      serversKey: 'mcp_servers',
      timeout: { key: 'tool_timeout_sec', unitMs: 1000 },
      longestWaitMs: CODEX_MAX_WAIT_MS,
      forwardKey: 'env_vars',
      approval: (server) => ({ path: ['mcp_servers', server, 'default_tools_approval_mode'], value: 'approve' }),
    },
    {
      ...USUAL,
      name: 'claude',
      files: [directory('CLAUDE_CONFIG_DIR', '.')('.claude.json')],
      skills: claude('skills'),
      hooksFile: claude('settings.json'),
      timeout: { key: 'timeout', unitMs: 1 },
      approval: (server) => ({
        file: [claude('settings.json'), json],
        path: ['permissions', 'allow'],
        item: `mcp__${server}__*`,
      }),
    },
    {
      name: 'opencode',
      files: [opencode('opencode.jsonc'), opencode('opencode.json')],
      syntax: jsonc,
      skills: opencode('skills'),
      serversKey: 'mcp',
      envKey: 'environment',
      launch: (command) => ({ type: 'local', command }),
      timeout: { key: 'timeout', unitMs: 1 },
      approval: (server) => ({ path: ['permission', `${server}_*`], value: 'allow' }),
      readOnlyRule: (server, tool) => ['agent', 'plan', 'permission', `${server}_${tool}`],
    },
    {
      ...USUAL,
      name: 'kimi',
      files: [kimi('mcp.json')],
      skills: kimi('skills'),
      timeout: { key: 'toolTimeoutMs', unitMs: 1 },
      approval: (server) => ({
        file: [kimi('config.toml'), toml],
        path: ['permission', 'rules'],
        item: { decision: 'allow', pattern: `mcp__${server}__*` },
      }),
    },
    {
      ...USUAL,
      name: 'pi',
      files: [pi('mcp.json')],
      skills: pi('skills'),
      // Otherwise pi does not declare the tools to its model.
      defaults: { exposure: 'direct' },
      timeout: { key: 'timeout', unitMs: 1000 },
    },
    {
      ...USUAL,
      name: 'antigravity',
      files: [join(user, '.gemini/config/mcp_config.json')],
      formerFile: antigravitySettings,
      syntax: jsonc,
      skills: join(user, '.gemini/config/skills'),
      timeout: { key: 'timeoutSeconds', unitMs: 1000 },
      approval: (server) => ({
        file: [antigravitySettings, jsonc],
        path: ['permissions', 'allow'],
        item: `mcp(${server}/*)`,
      }),
    },
  ];
}
