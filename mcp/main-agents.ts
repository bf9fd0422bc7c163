/** What differs between the main agents that start Squad's MCP server. */

import { randomUUID } from 'node:crypto';
import { type Environment, messageOf, parseDuration, SquadError } from '../engine/base/index.ts';
import type { Host } from './host.ts';

type Meta = Record<string, unknown> | undefined;

interface MainAgentProfile {
  /** Matches the main agent's `clientInfo.name`. */
  name: RegExp;
  maxWaitMs(env: Environment): number;
  conversation?(env: Environment, meta: Meta): unknown;
  /** Whether a call comes in a read-only mode. Some main agents call approved tools even then, and say so each time. */
  isReadOnly?(meta: Meta): boolean;
  /** Whether a call comes from a turn that a person began. */
  isInteractive?(meta: Meta): boolean;
  /** With its approvals turned off it declines every form, and no request tells of that mode. */
  declinesForms?: boolean;
}

/** The default limit on a wait. opencode, Kimi Code, pi and others with the MCP SDK's default cut a call at 60 s. */
const USUAL_MAX_WAIT_MS = 50_000;
/** Codex's limit on a wait. In code mode it returns control to its model after 30 s, and may then cancel the call. */
export const CODEX_MAX_WAIT_MS = 25_000;

/** Nobody reads a form and answers it in less time. */
const READING_MS = 1000;

const codexTurn = (meta: Meta) => meta?.['x-codex-turn-metadata'] as Meta;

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
    isReadOnly: (meta) => codexTurn(meta)?.sandbox_mode === 'read-only',
    isInteractive: (meta) => codexTurn(meta)?.turn_trigger === 'user',
    declinesForms: true,
  },
];

const connectionId = randomUUID();

const profileOf = (clientName: string) => PROFILES.find(({ name }) => name.test(clientName));

/** Identifies the main agent by its own kind of id only, since one run in another's shell inherits its variables. */
export function mainAgent(clientName: string, env: Environment, meta: Meta) {
  const conversation = profileOf(clientName)?.conversation?.(env, meta);
  if (typeof conversation === 'string' && conversation) return { id: `${clientName} ${conversation}`, cli: clientName };
  return { id: `${clientName} ${connectionId}`, cli: clientName, pid: process.pid };
}

export function isReadOnlyMainAgent(clientName: string, meta: Meta): boolean {
  return profileOf(clientName)?.isReadOnly?.(meta) ?? false;
}

/** Whether a person is known to sit at the host. Only an interactive one takes tasks, since it has to stay for them. */
export function hasUser({ name, meta, takesTasks }: Host): boolean {
  return takesTasks || (profileOf(name)?.isInteractive?.(meta) ?? false);
}

/** Whether a form that came back declined after this long was declined by the host itself, which showed it to nobody. */
export function isOwnDecline(host: Host, elapsedMs: number): boolean {
  return profileOf(host.name)?.declinesForms === true && (!hasUser(host) || elapsedMs < READING_MS);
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
