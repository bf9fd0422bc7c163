/** Holds the answers that clients gave against those that the agent heard. */
import { answersHeard } from './agent-log.js';

const isWithdrawn = ({ refusal }) => refusal?.message.includes('was withdrawn');

/** The answers that clients were told stand: their own where it won, else the one that the refusal names. */
function standingAnswers({ options, replies }) {
  const named = (message) => options.find(({ id }) => new RegExp(`answered: (.*\\()?${id}\\)?\\.$`).test(message))?.id;
  const settled = replies.filter((reply) => !isWithdrawn(reply));
  return new Set(settled.map(({ selected, refusal }) => (refusal ? named(refusal.message) : selected)));
}

/** The answers that a turn had been given by the time of a prompt, and that the prompt does not pass on. */
export function answersMissing({ choices }, { text, at }) {
  return choices
    .filter(({ kind, answeredAt }) => kind !== 'permission' && answeredAt < at)
    .flatMap((choice) => [...standingAnswers(choice)])
    .filter((answer) => !text.includes(`Answer: ${answer}`));
}

export function checkAnswers({ choices, asks, result, events }, flag) {
  for (const choice of choices) {
    const standing = standingAnswers(choice);
    const isLost = choice.replies.some(isWithdrawn) && result?.state === 'completed';
    if (standing.size > 1 || standing.has(undefined) || isLost)
      flag('wrong answer', `clients were told of ${choice.choice_id}: ${JSON.stringify(choice.replies)}`);
  }
  const heard = answersHeard(events);
  for (const { about, text, at } of heard) {
    // A CLI that died with the answer asks again, and then the newer answer counts.
    const choice = choices.findLast(({ question, answeredAt }) => question.includes(about) && answeredAt <= at);
    if (!choice) flag('wrong answer', `the agent heard "${text}" on ${about} before anyone had answered`);
    else if (!standingAnswers(choice).has(text))
      flag('wrong answer', `the agent heard "${text}" on ${about}, not "${[...standingAnswers(choice)]}"`);
  }
  const answered = new Set(heard.map(({ about }) => about)).size;
  if (result?.state === 'completed' && answered !== asks)
    flag('false success', `it completed with ${answered} of ${asks} questions answered`);
}
