/** Where work goes once it is judged: back to its subagent, for a bounded number of rounds, or on to the coordinator. */
import { type Entry, type Ledger, SQUAD } from './ledger.ts';
import { reviewFeedback, type Scorecard } from './review.ts';
import { isAcceptedInAdvance, mayRepair, routeReview } from './rules.ts';

const KEPT_SCORECARDS = 5;

export function sendBack(ledger: Ledger, entry: Entry, faults: string[], details: string[]): void {
  const { node, task } = entry;
  task.acceptance = undefined;
  task.feedback = [
    "Squad's checks did not pass. Mend this, within your scope:",
    ...faults.map((fault) => `- ${fault}`),
    ...details,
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
  ledger.move(entry, 'needs_review', SQUAD);
  if (isAcceptedInAdvance(task)) {
    task.acceptance = { by: `${ledger.plan.coordinator} (in advance)` };
    node.next = 'integrate';
  } else ledger.tell(node, 'has passed its checks and waits for you to accept it or send it back.');
}
