import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Failure } from '../common/failure.ts';

/** What a side channel may do with the turn that it watches. */
export interface TurnControls {
  /** Ends the turn with this failure, to cut the agent's retries short. */
  abandon(failure: Failure): void;
  /** Takes an update that the agent did not send itself. */
  show(update: SessionUpdate): void;
  /** Keeps the reply so far, as the agent is about to add another. */
  keepAnswer(): void;
  /** Drops the text since the last tool call, as the agent is about to ask the model for it again. */
  dropAnswer(): void;
  /** Replaces the text since the last tool call, if there is any, with what the agent has kept of it. */
  replaceAnswer(text: string): void;
  /** Whether the turn was interrupted, or the agent has ended. */
  isStopped(): boolean;
  /** Ends the agent's process, for work that ACP has no way to cancel. */
  endAgent(): Promise<void>;
}

/** A second source on a session, such as the agent's log, for what it leaves out of ACP or gets wrong there. */
export interface SideChannel {
  /** The agent's responses count a turn's tokens correctly, so this channel reports none. */
  readonly leavesUsage?: boolean;
  /** Runs once the session is open, before its settings are applied. May name the model and effort to use. */
  attach?(sessionId: string): Promise<{ model?: string; effort?: string }>;
  begin(controls: TurnControls): void;
  /** Waits for what the agent still does, reports the turn's usage and size, and gives the failure that really ended it. */
  end(isAlive: boolean): Promise<Failure | undefined>;
  /** The update as it should have been, or undefined to drop it. */
  correct(update: SessionUpdate): SessionUpdate | undefined;
  /** False while the turn is so young that a cancel would be lost, and with it every later one. */
  takesCancel?(): boolean;
  /** Takes one of the events that `Traits.ownEvents` asks for. */
  takeEvent?(event: unknown): void;
  /** Whether a message turned out to be no part of the reply. */
  isAside?(messageId: string): boolean;
  /** The tool call of a permission request that was never announced. */
  lookUp?(toolCallId: string): Promise<ToolCallUpdate | undefined>;
  /** How many saved prompts have exactly this text. */
  countSaved?(text: string): Promise<number>;
  /** Whether the agent would hand an image on to the session's model. */
  modelTakesImages?(): boolean;
  /** Whether a file is one of the agent's own notes, which any profile lets it write. */
  owns?(path: string): boolean;
}

/** Squad waits out anything longer itself, without holding a slot. */
export const LONGEST_RETRY_WAIT_MS = 5000;
