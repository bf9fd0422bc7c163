/** Where work goes once it is judged: back to its subagent, for a bounded number of rounds, or on to the coordinator. */
import { listed } from '../../adapters/text.ts';
import { runOutputs } from '../checks/runs.ts';
import type { CommandRun } from '../worktrees/chore.ts';
import { type Entry, type Ledger, SQUAD } from './ledger.ts';
import { reviewFeedback, type Scorecard } from './review.ts';
import { isAcceptedInAdvance, mayRepair, routeReview, unseenByReviewer, wasRedAlready } from './rules.ts';

const KEPT_SCORECARDS = 5;

/** `faults` has one for each of `runs` that did not pass, beside any others. */
export function sendBack(
  ledger: Ledger,
  entry: Entry,
  faults: string[],
  runs: CommandRun[],
  details: string[] = [],
): void {
  const { node, task } = entry;
  task.acceptance = undefined;
  const red = runs.filter((run) => wasRedAlready(task, run)).map(({ command }) => `\`${command}\``);
  const already = `${red.join(' and ')} failed in the same way before this task began, on the commit that it builds on.`;
  if (red.length === faults.length) {
    const way = `Mend that, in another task or with a commit and \`squad tasks sync ${ledger.plan.name}\`, and reopen this one.`;
    ledger.block(entry, `${faults.join(' ')} ${already} So it was not sent back. ${way}`, 'check');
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
    ledger.block(entry, [...faults, ...tries].join(' '), 'check');
    return;
  }
  task.rounds.repairs++;
  ledger.move(entry, 'in_progress', SQUAD, `sent back: ${faults.join(' ')}`);
  node.next = 'work';
}

export function applyReview(ledger: Ledger, entry: Entry, card: Scorecard): void {
  const { node, task } = entry;
  task.scorecards = [...task.scorecards.filter(({ key }) => key !== card.key), card].slice(-KEPT_SCORECARDS);
  const route = routeReview(task, card);
  if (route === 'offer') offer(ledger, entry);
  else if (route === 'no_verdict') ledger.block(entry, `The reviewer gave no verdict. ${card.summary}`, 'review');
  else {
    task.rounds.reviews++;
    task.feedback = reviewFeedback(card);
    if (route === 'out_of_rounds') ledger.block(entry, `The reviewer still objects: ${card.summary}`, 'review');
    else {
      ledger.move(entry, 'in_progress', SQUAD, 'sent back by the reviewer');
      node.next = 'work';
    }
  }
}

/** The evidence is in. Only the coordinator accepts, now or, with `accept: checks`, in advance. */
export function offer(ledger: Ledger, entry: Entry): void {
  const { node, task } = entry;
  const unseen = unseenByReviewer(task);
  ledger.move(
    entry,
    'needs_review',
    SQUAD,
    unseen.length > 0 ? `its reviewer was not shown all of ${listed(unseen, 10)}` : undefined,
  );
  if (isAcceptedInAdvance(task)) {
    task.acceptance = { by: `${ledger.plan.coordinator} (in advance)` };
    node.next = 'integrate';
  } else ledger.tell(node, 'has passed its checks and waits for you to accept it or send it back.');
}
