/** The parts of opencode's HTTP API that Squad reads. */
import type { ModelRef } from './models.ts';
import type { Rule } from './rules.ts';

export interface SessionInfo {
  agent?: string;
  model?: { providerID: string; id: string; variant?: string };
  permission?: Rule[];
}

export interface Agent {
  name: string;
  permission: Rule[];
  model?: ModelRef;
  /** The effort, for the agent's own model. */
  variant?: string;
  /** After this many requests in one turn, the model is told to stop and sum up. */
  steps?: number;
}

export interface SessionError {
  name: string;
  data?: { message?: string; statusCode?: number; responseBody?: string };
}

interface Message extends Partial<ModelRef> {
  id: string;
  role: string;
  /** True for the summary of a compaction. */
  summary?: unknown;
}

export interface ModelCall {
  type: 'step-finish';
  id: string;
  messageID: string;
  /** Why the model stopped, such as `stop`, `tool-calls` or `length`. */
  reason: string;
  cost: number;
  tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

export interface Retry {
  type: 'retry';
  attempt: number;
  message: string;
  /** When the next attempt is due, in epoch milliseconds. */
  next: number;
}

type Event<Type, Properties> = { type: Type; properties: Properties & { sessionID?: string } };

export type ServerEvent =
  | Event<'session.status', { status: Retry | { type: 'busy' | 'idle' } }>
  | Event<'session.error', { error?: SessionError }>
  | Event<'session.compacted', object>
  | Event<'message.updated', { info: Message }>
  | Event<'message.part.updated', { part: ModelCall | { type: 'other' } }>
  | Event<'message.part.delta', object>
  | Event<'permission.asked', { id: string }>;
