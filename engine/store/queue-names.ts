/** The names of a host's BullMQ queues. */

export function cliQueueName(host: string, cli: string): string {
  return `${host}.${encodeURIComponent(cli)}`;
}

/** The queue of the jobs of one kind that has no CLI. */
export function kindQueueName(host: string, kind: string): string {
  return `${host}+${kind}s`;
}

/** The queue that holds a delayed child for each choice that a job is parked on. Nothing processes it. */
export function choiceQueueName(host: string): string {
  return `${host}+choices`;
}

/** The queue of requests to look at a parent, such as a plan. Its jobs have no record. */
export function wakeQueueName(host: string): string {
  return `${host}+wakes`;
}

/** The queue of the job schedulers, one for each schedule. Its jobs only wake their schedules. */
export function tickQueueName(host: string): string {
  return `${host}+schedules`;
}

/** The queue of the notifications that are on their way. Its jobs have no record. */
export function notificationQueueName(host: string): string {
  return `${host}+notifications`;
}
