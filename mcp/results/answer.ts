import type { JobResult } from '../../client/engine.ts';
import type { Squad } from '../../client/index.ts';
import type { Fields } from './envelope.ts';

/** Some jobs, or a plan by its id. */
export type Work = { job_ids: string[] } | { plan: string };

/** How some work stands, as far as it matters for whom to turn to next. */
export interface Standing {
  work: Work;
  /** Some of it goes on without anyone's help. */
  isGoing: boolean;
  /** What waits for the main agent: the ids of choices, and `decisionOn` each of a plan's tasks that needs one. */
  questions: string[];
  /** The permission requests that it waits on, each with a job whose result shows it. */
  permissions: { choice_id: string; job_id: string }[];
}

/** What a tool has to say. Only `value` reaches the model; the rest tells the server what to do around it. */
export interface ToolAnswer {
  /** It may have any size, since it is cut to fit afterwards. */
  value: Fields;
  /** The value with every field, where `value` leaves some out. Agent Squad's program sends this one. */
  whole?: Fields;
  failed?: boolean;
  /** The jobs whose results it gives. */
  jobs?: JobResult[];
  /** The work that the call set going or waited for. If it goes on, the call may become a task. */
  standing?: Standing;
  /** The call set that work going, so its task can have the work's own id. */
  isStart?: boolean;
  /** The one of a standing's `questions` that the call answered. */
  answered?: string;
  /** What the model must still learn if the call becomes a task, which hides `value` from it. */
  recap?: string[];
  /** Waits for the same work again, once the user has answered its permission requests. Without it, nobody is asked. */
  waitAgain?(squad: Squad): Promise<ToolAnswer>;
}

export const decisionOn = (planId: string, task: string) => `${planId}:${task}`;
