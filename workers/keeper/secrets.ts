/** Adapters report what a CLI printed in full. Here its secrets are hidden, and only then is it cut to size. */

import type { Question } from '../../adapters/common/adapter.ts';
import { hideSecrets, previewWithoutSecrets } from '../../adapters/secrets/hide.ts';
import { oneLine } from '../../adapters/text/text.ts';
import { withoutMiddle } from '../../engine/base/index.ts';
import type { RunEvent, RunOutcome } from '../../engine/model/index.ts';

type Variables = Record<string, string>;

const SUMMARY_CHARS = 200;
const NOTICE_CHARS = 1000;
const FAILURE_CHARS = 5000;

/** What the model says stays as it is: that is the result, and it comes in pieces. */
export function fitToKeep(event: RunEvent, env: Variables): RunEvent {
  switch (event.type) {
    case 'notice':
      return { ...event, text: oneLine(hideSecrets(event.text, env), NOTICE_CHARS) };
    case 'tool_start':
      return { ...event, summary: oneLine(hideSecrets(event.summary, env), SUMMARY_CHARS) };
    case 'tool_end':
      return { ...event, output: previewWithoutSecrets(event.output, env) };
    case 'save_failed':
      // git names the file in its last line.
      return { ...event, cause: withoutMiddle(hideSecrets(event.cause, env), NOTICE_CHARS) };
    case 'ask':
      return { ...event, questions: event.questions.map((question) => questionToKeep(question, env)) };
    case 'ended':
      return { ...event, outcome: outcomeToKeep(event.outcome, env) };
    default:
      return event;
  }
}

/** A request for permission quotes a command or a file, and a terminal's question quotes its screen. */
function questionToKeep(asked: Question, env: Variables): Question {
  const isQuoting = asked.kind === 'permission' || asked.kind === 'terminal';
  return isQuoting ? { ...asked, question: hideSecrets(asked.question, env) } : asked;
}

function outcomeToKeep(outcome: RunOutcome, env: Variables): RunOutcome {
  const kept = (message: string) => previewWithoutSecrets(message, env, FAILURE_CHARS);
  if (outcome.end === 'broken') return { ...outcome, message: kept(outcome.message) };
  if (outcome.end === 'lost' && outcome.cause) return { ...outcome, cause: kept(outcome.cause) };
  if (outcome.end === 'completed' && outcome.checked && 'refused' in outcome.checked)
    return { ...outcome, checked: { refused: kept(outcome.checked.refused) } };
  if (outcome.end !== 'failed') return outcome;
  return { ...outcome, failure: { ...outcome.failure, message: kept(outcome.failure.message) } };
}
