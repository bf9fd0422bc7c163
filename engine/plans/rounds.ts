/** Sends judged work back to its subagent, for a limited number of rounds, or on to the coordinator. */

import { listed } from '../../adapters/text/text.ts';
import { stepTo } from '../base/index.ts';
import { type CommandRun, runOutputs, type Scorecard } from '../model/index.ts';
import { type PlanChange, SQUAD, type TaskEntry } from './change.ts';
import { reviewFeedback } from './review.ts';
import { isAcceptedInAdvance, mayRepair, routeReview, unseenByReviewer, wasRedAlready } from './rules.ts';

const KEPT_SCORECARDS = 5;

/** Sends failed work back for repair, or blocks the task. `faults` must include one for each run that did not pass. */
export function sendBack(
  change: PlanChange,
  entry: TaskEntry,
  faults: string[],
  runs: CommandRun[],
  details: string[] = [],
): void {
  const { node, task } = entry;
  task.acceptance = undefined;
  const red = runs.filter((run) => wasRedAlready(task, run)).map(({ command }) => `\`${command}\``);
  const already = `${red.join(' and ')} failed in the same way before this task began, on the commit that it builds on.`;
  if (red.length === faults.length) {
    const way = `Mend that, in another task or with a commit and ${stepTo('plans.steer', { plan: change.plan.name, action: 'sync' })}, and reopen this one.`;
    change.block(entry, `${faults.join(' ')} ${already} So it was not sent back. ${way}`, 'check');
    return;
  }
  task.feedback = [
    "Squad's checks did not pass. Mend this, within your scope:",
    ...faults.map((fault) => `- ${fault}`),
    ...(red.length > 0 ? [already] : []),
    ...details,
    ...runOutputs(runs),
  ].join('\n');
  if (!mayRepair(task)) {
    const { rounds } = task.spec;
    const tries = rounds > 0 ? [`It was sent back ${rounds === 1 ? 'once' : `${rounds} times`}.`] : [];
    change.block(entry, [...faults, ...tries].join(' '), 'check');
    return;
  }
  task.rounds.repairs++;
  change.move(entry, 'in_progress', SQUAD, `sent back: ${faults.join(' ')}`);
  node.step = 'work';
}

export function applyReview(change: PlanChange, entry: TaskEntry, card: Scorecard): void {
  const { node, task } = entry;
  task.scorecards = [...task.scorecards.filter(({ key }) => key !== card.key), card].slice(-KEPT_SCORECARDS);
  const route = routeReview(task, card);
  if (route === 'offer') offer(change, entry);
  else if (route === 'no_verdict') change.block(entry, `The reviewer gave no verdict. ${card.summary}`, 'review');
  else {
    task.rounds.reviews++;
    task.feedback = reviewFeedback(card);
    if (route === 'out_of_rounds') change.block(entry, `The reviewer still objects: ${card.summary}`, 'review');
    else {
      change.move(entry, 'in_progress', SQUAD, 'sent back by the reviewer');
      node.step = 'work';
    }
  }
}

/** Offers passed work for acceptance. Only the coordinator accepts, now or, with `accept: checks`, in advance. */
export function offer(change: PlanChange, entry: TaskEntry): void {
  const { node, task } = entry;
  const unseen = unseenByReviewer(task);
  change.move(
    entry,
    'needs_review',
    SQUAD,
    unseen.length > 0 ? `its reviewer was not shown all of ${listed(unseen, 10)}` : undefined,
  );
  if (isAcceptedInAdvance(task)) {
    task.acceptance = { by: `${change.plan.coordinator} (in advance)` };
    node.step = 'integrate';
  } else {
    node.step = 'accept';
    change.tell(node, 'has passed its checks and waits for you to accept it or send it back.');
  }
}
