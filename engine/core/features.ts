import type { Attempt, Caller, Job, JobOfKind, JournalEntry, Order, Parent, Slot } from '../model/index.ts';
import type { Store } from '../store/index.ts';
import type { Engine, Transaction } from './engine.ts';

/**
 * What a feature tells core about one kind of job. Core stores the job, lines it up, gives it slots, parks it and ends
 * it, and calls these for all that is particular to the kind. The hooks that take a transaction run inside core's.
 */
export interface JobKind<J extends Job = Job> {
  /** The slots that the job needs before it may start. With none, it starts at once. */
  slots(job: J): Slot[];
  /** Readies a job that is about to start, and gives it an attempt if it has none. It may delay or end the job instead. */
  begin(tx: Transaction, job: J): Promise<void>;
  /** Runs after the start has been committed. Gives the job as it then is. */
  begun?(engine: Engine, job: J): Promise<J>;
  /** What its keeper is told to do. It is read from the records alone, so every processor says the same. */
  order?(engine: Engine, job: J, attempt: Attempt): Promise<Order>;
  /** Takes what its keeper has journalled into the records, and moves the job on once the run has ended. */
  record?(tx: Transaction, job: J, attempt: Attempt, entries: JournalEntry[]): Promise<void>;
  /** Runs when one of the job's choices has been answered. */
  answered?(tx: Transaction, job: J): Promise<void>;
  /** Runs when the job has reached a final state. */
  ended?(tx: Transaction, job: J): Promise<void>;
  /** Sends the request of a job that did not succeed again, as a new job. Without this, it cannot be retried. */
  retry?(engine: Engine, caller: Caller, job: J): Promise<Job>;
  /** What the main agent that sent the job is told now that its state has changed, if anything. */
  news?(job: J, hasManagingParent: boolean): string | undefined;
  /** The status of a subagent whose present or latest job this is, where that is not the job's own status. */
  subagentStatus?(job: J): string;
  /** The job only cleans up. It is never refused, cancelled or held back, and does not count as a subagent's latest. */
  isCleanup?: true;
}

/** What a feature tells core about something that starts jobs and goes on when they rest, as a plan does. */
export interface ParentKind {
  /** Takes in the children that have ended, and starts what can start. It goes by the records, so it is safe to repeat. */
  look(engine: Engine, id: string): Promise<void>;
  /** The ids of a host's parents that have work under way. They are woken when a worker starts. */
  live(store: Store, host: string): Promise<string[]>;
  /** Runs when a child has parked, been delayed, resumed or ended. */
  childMoved(tx: Transaction, parent: Parent, child: Job): Promise<void> | void;
  /** Runs when someone lets a child go on that was restored from a backup. */
  childReleased(tx: Transaction, parent: Parent): Promise<void>;
  /** The question that a child's reply ends with in plain words. Nobody reads such a reply as it comes. */
  questionIn?(reply: string): string | undefined;
}

/** What a feature tells core about something that is woken to look at its records, and is the parent of no job. */
export interface Lookout extends Pick<ParentKind, 'look'> {
  /** Tells BullMQ again what it must know of a host's records. It runs when a worker starts, and after an import. */
  restore(tx: Transaction, host: string): Promise<void>;
}

/** All that is plugged into core. */
export interface Features {
  kinds: { [Kind in Job['kind']]: JobKind<JobOfKind<Kind>> };
  parents: Partial<Record<string, ParentKind>>;
  lookouts: Record<string, Lookout>;
}
