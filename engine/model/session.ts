import type { MainAgent } from './caller.ts';
import type { Scope } from './scopes.ts';

/**
 * One piece of collaboration: a directory, a timeline of messages, and the subagents and artifacts that belong to it.
 * No job changes this record, so that busy subagents do not contend for it.
 */
export interface Session {
  id: string;
  /** The start of the task. The timeline has all of it. */
  task: string;
  cwd: string;
  owner_cli: string;
  /** The listings that show it. */
  scopes: Scope[];
  /** The key that names it as its caller's latest. */
  owner_key?: string;
  /** The newest run, in the session of a workflow's run and its reruns. */
  latest_run?: string;
  /** Earlier results of its plan are kept in the repository at `cwd`, and go with it. */
  keeps_commits?: true;
  created_at: number;
}

export type MessageKind =
  'user_task' | 'main_to_sub' | 'sub_to_main' | 'sub_status' | 'system' | 'choice_request' | 'choice_resolved';

/** An entry in a timeline. Its text is stored apart, under its id. A peer is `main`, a subagent's id, or null. */
export interface Message {
  id: string;
  session_id: string;
  job_id?: string;
  kind: MessageKind;
  from: string | null;
  to: string | null;
  created_at: number;
}

/** A stored text, such as a patch or a review, that agents pass to each other by its id. */
export interface Artifact {
  id: string;
  session_id: string;
  producer: string | null;
  kind: string;
  path: string | null;
  metadata_json: string;
  /** Where its content is: under its own id, or under that of the message which it makes readable in pages. */
  text_id: string;
  created_at: number;
}

/** A main agent, on the host where it runs. */
export interface Recipient extends Pick<MainAgent, 'id' | 'pid'> {
  host: string;
}

/** News of a job or a plan, kept for a main agent until it has been told. */
export interface Notice {
  /** It changes each time that there is something new to tell. */
  id: string;
  /** The job whose result tells the same, if any. */
  job_id?: string;
  text: string;
  at: number;
  to: Recipient;
}
