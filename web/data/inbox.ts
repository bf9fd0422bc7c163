/** The inbox, which the first page shows and every page counts. */

import { useQuery } from '@tanstack/react-query';
import { lastTouch } from './seen.ts';
import { squad } from './squad.ts';
import { readStored, store, useStored } from './stored.ts';
import type { Inbox, Plan, TaskSummary } from './types.ts';

const DAY_MS = 86_400_000;
const WEEK_MS = 7 * DAY_MS;
/** After so long away, a look at the page is a new visit. */
const AWAY_MS = 30 * 60_000;
const [SINCE, LAST_HERE] = ['news-since', 'last-here'];
const LISTED = 50;

/** Notes that somebody is looking. What finished before their last visit ended is no longer news. */
export function trackVisits(): void {
  const note = () => {
    const lastHere = readStored<number>(LAST_HERE) ?? Date.now() - DAY_MS;
    if (Date.now() - lastHere > AWAY_MS) store(SINCE, lastHere);
    store(LAST_HERE, Date.now());
  };
  // A page that is left open overnight is no visit, so only what a person does counts.
  lastTouch.subscribe(note);
  if (!document.hidden) note();
}

export function useInbox() {
  const [since, setSince] = useStored(SINCE, 0);
  const query = useQuery({
    queryKey: ['inbox', since],
    queryFn: ({ signal }) => {
      const since_ms = since ? Math.min(WEEK_MS, Math.max(1, Date.now() - since)) : DAY_MS;
      return squad.call('inbox', { all: true, seen: true, since_ms, unsettled_ms: WEEK_MS, limit: LISTED }, signal);
    },
    placeholderData: (earlier) => earlier,
  });
  return { query, clear: () => setSince(Date.now()) };
}

export type Need = { id: string } & (
  | { kind: 'choice'; choice: Inbox['choices'][number]; task?: string }
  | { kind: 'task'; plan: Plan; task: TaskSummary }
  | { kind: 'failure'; job: Inbox['failed'][number] }
  | { kind: 'work'; worktrees: Inbox['worktrees'] }
  | { kind: 'plan'; plan: Plan }
  | { kind: 'schedule'; schedule: Inbox['schedules'][number] }
);

const isOpenFailure = ({ seen, retried }: Inbox['failed'][number]) => !seen && !retried;

/** What needs the person. First comes what holds work up, then what went wrong, then what is ready to take. */
export function needsOf({ choices, plans, failed, worktrees, schedules }: Inbox): Need[] {
  const rivals = new Map<string, Inbox['worktrees']>();
  for (const worktree of worktrees) {
    const key = worktree.attempt_at ?? worktree.subagent_id;
    rivals.set(key, [worktree, ...(rivals.get(key) ?? [])]);
  }
  // An attempt that failed is seen beside the others, where it may not matter.
  const compared = new Set(
    [...rivals.values()].flatMap((group) => (group[1] ? group.map(({ job_id }) => job_id) : [])),
  );
  return [
    ...choiceNeeds(choices, plans),
    ...taskNeeds(plans),
    ...failed
      .filter((job) => isOpenFailure(job) && !compared.has(job.job_id))
      .map((job): Need => ({ id: job.job_id, kind: 'failure', job })),
    ...schedules
      .filter(({ state, latest }) => state === 'paused' || latest?.outcome === 'failed')
      .map((schedule): Need => ({ id: schedule.id, kind: 'schedule', schedule })),
    ...[...rivals].map(([id, group]): Need => ({ id, kind: 'work', worktrees: group })),
    ...plans
      .filter(({ plan }) => plan.state === 'done' && plan.actions.includes('apply') && !plan.draft_url)
      .map(({ plan }): Need => ({ id: plan.id, kind: 'plan', plan })),
  ];
}

/** The tasks that are blocked, and then those that wait to be accepted. */
export function taskNeeds(plans: Inbox['plans']): Need[] {
  const those = (wanted: (task: TaskSummary) => boolean) =>
    plans.flatMap(({ plan, tasks }) =>
      tasks.filter(wanted).map((task): Need => ({ id: `${plan.id}:${task.id}`, kind: 'task', plan, task })),
    );
  return [
    ...those(({ status }) => status === 'blocked'),
    ...those(({ status, actions }) => status !== 'blocked' && actions.includes('accept')),
  ];
}

/** A question of a plan's task is named after the task. */
export function choiceNeeds(choices: Inbox['choices'], plans: Inbox['plans']): Need[] {
  const askers = new Map(
    plans.flatMap(({ plan, tasks }) => tasks.map(({ id, job_id }) => [job_id ?? '', `${plan.name}:${id}`])),
  );
  return choices.map((choice) => ({
    id: choice.choice_id,
    kind: 'choice',
    choice,
    task: choice.job_id ? askers.get(choice.job_id) : undefined,
  }));
}
