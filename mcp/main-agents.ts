/** What differs between the agents that host the shim. */

import { randomUUID } from 'node:crypto';
import { type Environment, messageOf, parseDuration, SquadError } from '../engine/base/index.ts';

type Meta = Record<string, unknown> | undefined;

interface MainAgentProfile {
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

const PROFILES: MainAgentProfile[] = [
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

const profileOf = (clientName: string) => PROFILES.find(({ name }) => name.test(clientName));

/** Only the host's own id counts: one that runs in another's shell inherits that one's variables. */
export function mainAgent(clientName: string, env: Environment, meta: Meta) {
  const conversation = profileOf(clientName)?.conversation?.(env, meta);
  if (typeof conversation === 'string' && conversation) return { id: `${clientName} ${conversation}`, cli: clientName };
  return { id: `${clientName} ${connectionId}`, cli: clientName, pid: process.pid };
}

export function isReadOnlyMainAgent(clientName: string, meta: Meta): boolean {
  return profileOf(clientName)?.isReadOnly?.(meta) ?? false;
}

export function maxWaitMs(clientName: string, env: Environment): number {
  if (!env.SQUAD_MAX_WAIT) return profileOf(clientName)?.maxWaitMs(env) ?? USUAL_MAX_WAIT_MS;
  try {
    return parseDuration(env.SQUAD_MAX_WAIT);
  } catch (error) {
    const hint = "Set it to a duration such as 45s or 5m in the MCP server's environment, then restart the server.";
    throw new SquadError('config_invalid', `SQUAD_MAX_WAIT: ${messageOf(error)}`, hint);
  }
}
