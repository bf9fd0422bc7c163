/** What differs between the agents that host the shim. */
import { randomUUID } from 'node:crypto';
import { messageOf, SquadError } from '../engine/errors.ts';
import type { Environment } from '../engine/home.ts';
import { parseDuration } from '../engine/input/values.ts';

type Meta = Record<string, unknown> | undefined;

interface Host {
  /** Its `clientInfo.name`. */
  name: RegExp;
  maxWaitMs(env: Environment): number;
  conversation?(env: Environment, meta: Meta): unknown;
  /** For a host that calls approved tools also in a mode that may change nothing, and says so with each call. */
  isReadOnly?(meta: Meta): boolean;
}

/** opencode, Kimi Code and pi cut a call at 60 s, as does any host that keeps the MCP SDK's default. */
const USUAL_MAX_WAIT_MS = 50_000;
/** In code mode Codex hands control back to its model after 30 s, and may then cancel the call. */
export const CODEX_MAX_WAIT_MS = 25_000;

const HOSTS: Host[] = [
  {
    name: /^claude-code/,
    maxWaitMs: (env) => Math.min(600_000, 0.8 * Number(env.MCP_TOOL_TIMEOUT) || Number.POSITIVE_INFINITY),
    conversation: (env) => env.CLAUDE_CODE_SESSION_ID,
  },
  {
    name: /^codex/,
    maxWaitMs: () => CODEX_MAX_WAIT_MS,
    conversation: (_env, meta) => meta?.threadId,
    isReadOnly: (meta) => (meta?.['x-codex-turn-metadata'] as Meta)?.sandbox_mode === 'read-only',
  },
];

const connectionId = randomUUID();

const hostNamed = (hostName: string) => HOSTS.find(({ name }) => name.test(hostName));

/** Only the host's own id counts: one that runs in another's shell inherits that one's variables. */
export function mainAgent(hostName: string, env: Environment, meta: Meta) {
  const conversation = hostNamed(hostName)?.conversation?.(env, meta);
  if (typeof conversation === 'string' && conversation) return { id: `${hostName} ${conversation}`, cli: hostName };
  return { id: `${hostName} ${connectionId}`, cli: hostName, pid: process.pid };
}

export function isReadOnlyHost(hostName: string, meta: Meta): boolean {
  return hostNamed(hostName)?.isReadOnly?.(meta) ?? false;
}

export function maxWaitMs(hostName: string, env: Environment): number {
  if (!env.SQUAD_MAX_WAIT) return hostNamed(hostName)?.maxWaitMs(env) ?? USUAL_MAX_WAIT_MS;
  try {
    return parseDuration(env.SQUAD_MAX_WAIT);
  } catch (error) {
    const hint = "Set it to a duration such as 45s or 5m in the MCP server's environment, then restart the server.";
    throw new SquadError('config_invalid', `SQUAD_MAX_WAIT: ${messageOf(error)}`, hint);
  }
}
