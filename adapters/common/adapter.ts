/** The seam between Squad and one coding CLI. Adapters translate; retries, deadlines and state live elsewhere. */
import type { Failure } from './failure.ts';

/** How much a profile lets a CLI do without asking, narrowest first. */
export const LEVELS = ['readonly', 'prompt', 'workspace', 'full'] as const;
export type Level = (typeof LEVELS)[number];

/** A named way to run a CLI, which says what it may do without asking. */
export interface Profile {
  level: Level;
  summary: string;
  /** The profile that the adapter is given for it, where that is another. */
  runsAs?: string;
  /** Set if Squad's sandbox enforces it: the profile that the adapter is given on a machine where none can run. */
  withoutSandbox?: string;
}

/** Says whether a sandboxed process may write at a path and below it. */
export interface PathRule {
  path: string;
  isWritable: boolean;
}

/** A folder or file in which a CLI keeps its conversations, login or settings. It is made if it is missing. */
export interface StatePath {
  path: string;
  /** Makes it a file, which starts with this content. */
  initially?: string;
  /** The CLI does without it, so it is not made. */
  isOptional?: boolean;
  /** The user's settings, instructions and programs in it. They shape every later session, so they stay read-only. */
  except?: string[];
}

/** A file of a repository's that a CLI takes settings or code from. It need not exist. */
export interface ProjectFile {
  path: string;
  /** What in it runs or allows something, and so needs the user's trust. */
  grants: string[];
  /** The part of the file that trust covers, where the rest may change without it. Absent means the whole file. */
  trustedPart?: string;
}

/** What an adapter declares it can do. The conformance suite skips a case only for a `false` here. */
interface Capabilities {
  /** A new process can reopen a conversation by its id. */
  resume: boolean;
  /** A message can join the running turn. */
  steer: boolean;
  /** A prompt or a steer can hold images, unless `Conversation.whyNoImages` says otherwise. */
  images: boolean;
  /** Permission requests reach `Listener.ask`. */
  permissions: boolean;
  /** The model's own question tool reaches `Listener.ask`. */
  questions: boolean;
  usage: boolean;
  cost: boolean;
  context: boolean;
  compactions: boolean;
  /** `Launch.instructions` reach the system prompt. Otherwise Squad puts them in the first message. */
  instructions: boolean;
  /** `Launch.tools` is enforced. */
  toolList: boolean;
  /** `Launch.mcpServers` are started. */
  mcp: boolean;
  model: boolean;
  effort: boolean;
}

/** A CLI as plain facts, cheap to import. Its protocol code loads only where the CLI runs. */
export interface Cli {
  name: string;
  /** Other names that it is accepted under. */
  aliases?: string[];
  label: string;
  /** The program and its leading arguments. */
  command: string[];
  /** One of the ACP presets. Unless it is named, it is used only where no other CLI is installed. */
  isPreset?: boolean;
  /** Set where other makers have a program of the same name: what this one prints for `--version`. */
  versionLine?: RegExp;
  /** Absent where Squad's tests have never run the real program. */
  testedVersion?: string;
  installHint: string;
  loginHint: string;
  capabilities: Capabilities;
  profiles: Record<string, Profile>;
  /** The profile that each level's name stands for. A level that is absent cannot be enforced here. */
  commonProfiles: Partial<Record<Level, string>> & { full: string };
  /** For a CLI that, started headless, obeys a repository without asking: the files that it reads in one directory. */
  projectFiles?(directory: string): ProjectFile[];
  /** It cannot be started without its `projectFiles`, so it is not started until the user trusts them. */
  needsTrust?: boolean;
  /** Folders of a project that the CLI cannot load without that project's settings. */
  projectFolders?: string[];
  /** Whether the user has trusted one of these directories in the CLI itself. */
  trustsProject?(place: Place, directories: string[]): boolean;
  /** Its list of tools cannot tell changing a file from making one. */
  editCreatesFiles?: boolean;
  /** What it must be able to write inside Squad's sandbox, given its environment. */
  statePaths?(env: Record<string, string> & { HOME: string }): StatePath[];
  /** Variables by which this CLI, as a host, marks its own session. A trailing `*` matches any ending. */
  mainAgentVariables: string[];
  /** Variables that choose which account this CLI uses: its keys, its service's address and its config's folder. */
  accountVariables?: string[];
  /**
   * The variables that the provider behind this CLI needs, going by how the user has set the CLI up. Squad passes them
   * to it even if they are credentials that it withholds from others. A `*` matches any run of characters. A project's
   * settings count only where the user has trusted them, or a cloned repository could ask for any credential.
   */
  providerVariables?(place: ModelPlace): string[];
  /** Arguments that open a conversation in the CLI's own terminal interface. */
  attachArguments?(nativeId: string): string[];
  load(): Promise<Adapter>;
}

/** A CLI as the user's config describes it: a built-in one with another command, or one of their own. */
export interface CliDefinition {
  protocol?: 'acp' | 'pty';
  command?: string[];
  /** How a terminal program's input line ends. */
  input_line?: string;
  /** Where a CLI of the user's own keeps its state. Only with this can Squad run it in a sandbox. */
  writable?: string[];
}

export interface Place {
  command: string[];
  cwd: string;
  /** The CLI's whole environment. Adapters add to it and never read `process.env`. */
  env: Record<string, string>;
  /** The words that start a program inside Squad's sandbox. Absent outside one. */
  wrapper?: string[];
}

/** Where a CLI would run, and the model that it would be asked for, if any. */
export interface ModelPlace extends Place {
  model?: string;
}

/** How long a CLI must let a tool of `Launch.mcpServers` run. A nested job outlasts what any gives by itself. */
export const MCP_TOOL_TIMEOUT_MS = 86_400_000;

export interface McpServer {
  name: string;
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** Tools by what they do. Any other string is a name in the CLI's own spelling. */
export const TOOL_KINDS = ['read', 'grep', 'find', 'ls', 'bash', 'edit', 'write', 'web_fetch', 'web_search'] as const;

export interface Launch extends Place {
  /** A key of `Cli.profiles`, or what that profile runs as. */
  profile: string;
  /** At the `workspace` level: where it may write, for a CLI that has a sandbox of its own. The last match decides. */
  rules?: PathRule[];
  /** Given where the profile asks only because no sandbox can run. An edit of these paths needs no question. */
  mayEdit?(path: string): boolean;
  /** The directories of a project that is not trusted. Of their `projectFiles`, only what grants nothing may count. */
  untrusted?: string[];
  model?: string;
  effort?: string;
  /** The conversation to reopen. If the CLI does not have it, `open` fails with `conversation_lost`. */
  nativeId?: string;
  /** Text added to the CLI's own system prompt. */
  instructions?: string;
  /** Absent: every tool. `builtins`: none from MCP servers or extensions. `mcpServers` stay usable either way. */
  tools?: 'builtins' | string[];
  /** Started for this conversation alone, with their tools approved in advance. */
  mcpServers?: McpServer[];
  /** A private directory that exists for as long as the subagent, for files that the adapter hands to the CLI. */
  stateDir: string;
}

export interface Usage {
  /** Includes the cached ones. */
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
  cost_usd?: number;
}

/** Its texts are whole. Whoever keeps one hides its secrets first, which a cut would make impossible. */
export type CliEvent =
  /** The next piece of the model's visible text. */
  | { type: 'text'; text: string }
  | { type: 'tool_start'; id: string; name: string; summary: string }
  | { type: 'tool_end'; id: string; ok: boolean; output: string }
  /** Spent since the previous usage event, never a running total. */
  | { type: 'usage'; usage: Usage }
  /** The conversation's present size. */
  | { type: 'context'; tokens: number; window?: number }
  | { type: 'compaction'; trigger: 'auto' | 'manual' | 'unknown'; preTokens?: number }
  /** The model that really answers. */
  | { type: 'model'; model: string }
  /** A sign of life with nothing to show, such as thinking or a running tool's output. */
  | { type: 'activity' }
  /** One line that the caller must see in the result, such as a denied tool or a narrowed profile. */
  | { type: 'notice'; text: string };

export interface Option {
  id: string;
  label: string;
  tradeoff?: string;
}

export interface Question {
  kind: 'question' | 'permission' | 'plan' | 'terminal';
  /** Complete enough to decide on: a permission names the tool and its whole command or path. */
  question: string;
  /** May be empty for a question that takes only free text. */
  options: Option[];
}

/** An option's id, or free text for a `question`. */
export interface Answer {
  selected?: string;
  text?: string;
}

export interface Listener {
  event(event: CliEvent): void;
  /** Resolves with one answer per question, perhaps days later, and never if the turn is ended first. */
  ask(questions: Question[]): Promise<Answer[]>;
}

export interface Image {
  mediaType: string;
  base64: string;
}

export interface Prompt {
  /** A UUID that stays the same when this prompt is looked for or sent again. */
  id: string;
  text: string;
  images?: Image[];
}

export type TurnResult =
  /** `questions` are ones the model asked without waiting; their answers come as the next message. */
  | { end: 'completed'; reply: string; questions?: Question[] }
  | { end: 'interrupted' }
  | { end: 'failed'; failure: Failure };

export interface Conversation {
  /** May change in the first turn, where a CLI names its conversation only then. The earlier id stays valid. */
  readonly nativeId: string;
  /** Settles when the CLI's process has ended, for any reason. */
  readonly exited: Promise<unknown>;
  /** Gives the reason if this CLI, as it is set up, would keep an image from its model. It is then given none. */
  whyNoImages?(): Promise<string | undefined>;
  /** Runs one turn. Never rejects: a CLI that dies gives a `failed` result. */
  turn(prompt: Prompt): Promise<TurnResult>;
  /** Whether the CLI saved this prompt, the last one sent before a crash or error. Undefined if it cannot tell. */
  hasSaved(prompt: Prompt): Promise<boolean | undefined>;
  /**
   * Adds a message to the running turn. Resolves with true only once the model has been given the message, which may be
   * minutes later, and with false if the turn ends first. Either way it resolves by the time that the turn does.
   * Messages reach the model in the order of the calls, and a call need not wait for the one before it.
   */
  steer?(text: string, images?: Image[]): Promise<boolean>;
  /** Asks the CLI to stop the running turn, also one that waits in `ask`. */
  interrupt(): Promise<void>;
  /** Ends the CLI's own process, by force if need be. The caller ends its descendants. */
  close(): Promise<void>;
}

export interface Inspection {
  version?: string;
  login: 'subscription' | 'api_key' | 'none' | 'unknown';
}

export interface Model {
  id: string;
  label?: string;
  isDefault?: boolean;
  efforts?: string[];
  defaultEffort?: string;
}

export interface Adapter {
  /** Starts the CLI and opens a conversation without calling the model. Rejects with a `CliFailure`. */
  open(launch: Launch, listener: Listener): Promise<Conversation>;
  inspect(place: Place): Promise<Inspection>;
  models(place: Place): Promise<Model[]>;
}
