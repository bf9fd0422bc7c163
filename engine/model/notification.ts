/** What the user may be told. A happening is noted with its change, and becomes a notification a moment later. */

import type { NotifyEvent, Receiver } from '../config/index.ts';

/** Says where to look. The records tell whether it still holds when its turn comes. */
export type Happening =
  | { about: 'question' | 'pause' | 'end' | 'plan'; id: string }
  | { about: 'task'; id: string; task: string }
  /** A schedule may be gone by then, so this one carries its own words. */
  | {
      about: 'schedule';
      id: string;
      name: string;
      type: NotifyEvent;
      title: string;
      says: string[];
      quote?: string;
      repository: string;
    };

export type NotedHappening = Happening & {
  at: number;
  /** It was put off for this one receiver: to be told for the first time, or to be recalled. */
  again?: { receiver: string; is_reminder: boolean };
};

/** When a caller that waits for a job or a plan last looked at it. */
export interface Watch {
  at: number;
  /** Its wait ran out, and it is a main agent, which then usually asks again. */
  will_return?: boolean;
}

/** One thing that has happened, as a receiver is told it. */
export interface NotificationData {
  title: string;
  text: string;
  url: string;
  project: string;
  job_id?: string;
  choice_id?: string;
  options?: { id: string; label: string }[];
  plan?: string;
  task?: string;
  schedule?: string;
}

export type NotificationItem = NotificationData & { type: NotifyEvent };

/** The body of a webhook, from which the other channels' messages are made. For a burst, `items` has its parts. */
export interface Notification {
  type: NotifyEvent | 'test';
  timestamp: string;
  data: NotificationData & { items?: NotificationItem[] };
}

/** A notification on its way to one receiver. Every try has the same id. */
export interface Delivery {
  id: string;
  receiver: string;
  body: Notification;
}

/** Kept for a receiver from a try that failed until one succeeds. */
export interface ReceiverTrouble {
  name: string;
  since: number;
  cause: string;
}

/** All that it takes to send a delivery. */
export interface Dispatch {
  receiver: Receiver;
  delivery: Delivery;
  env: Record<string, string>;
  cwd: string;
  /** Its link can be opened from another device. */
  hasLinks: boolean;
}
