import type { ToolCallUpdate } from '@agentclientprotocol/sdk';

/** How one ACP agent differs from the others. */
export interface Traits {
  label: string;
  /** The session mode for each profile, where the agent's `default` or present one will not do. */
  modes?: Record<string, string>;
  /** An extension method that takes `{ sessionId, prompt }` and answers `{ accepted }`. */
  steerMethod?: string;
  /** How long each request outside a turn may take. */
  setupTimeoutMs?: number;
  /** It takes a prompt that starts with a slash for a command of its own. */
  runsSlashCommands?: boolean;
  /** It announces a tool call before it knows the arguments. */
  announcesEarly?: boolean;
  /** The arguments of a call that it announced early may come in its permission request alone. */
  asksWithArguments?: boolean;
  /** It forgets a cancel that comes before the turn has properly begun. */
  losesEarlyCancel?: boolean;
  /** It reads without asking, so `readonly` denies every request, whatever its kind. */
  readsUnasked?: boolean;
  /** Its models are few, so each can be selected in turn to learn its efforts. */
  hasFewModels?: boolean;
  /** It writes some files without asking, so a profile that limits it has Squad do the writing. */
  writesUnasked?: boolean;
  /** It ends the turn as soon as a request is denied, so Squad has to tell it to go on. */
  stopsAtDenial?: boolean;
  /** Its "always allow" is saved in the user's settings or covers more than it says, so that option is never offered. */
  grantsTooMuch?: boolean;
  /** One permission request covers all the calls of a response, though it names only the last. */
  asksForBatches?: boolean;
  /** A turn that it has really finished ends with text. It reports some failed turns as finished, but with no text. */
  alwaysAnswers?: boolean;
  /** It drops a turn that is stopped or fails from its conversation, with the request and the tool calls. */
  forgetsStoppedTurns?: boolean;
  /** What it means by `max_turn_requests`, where that is more than a count of requests. */
  turnLimit?: string;
  /** The model is on its command line too, so one that the session does not list is no mistake. */
  hasModelFlag?: boolean;
  /** What it prints when it has no login and waits for a person to log in, in place of answering with an error. */
  loginPrompt?: RegExp;
  /** Whether a call would start something that the turn does not wait for. Such a call is denied under every profile. */
  outlivesTurn?(call: ToolCallUpdate): boolean;
  /** Changes a prompt so that the agent passes it on as it is, where it would act on something in it. */
  escapePrompt?(text: string, cwd: string): string;
  /** Events of its own: the notification that carries them, and the `_meta` of the client's capabilities that asks for them. */
  ownEvents?: { method: string; subscription: Record<string, unknown> };
  /** Gives the name of a permission request's tool, where neither its `name` nor its `title` is that. */
  toolNameOf?(call: ToolCallUpdate): string | undefined;
}
