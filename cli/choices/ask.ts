/** Puts a job's questions to the person at the terminal. */

import { createInterface } from 'node:readline';
import type { Answer } from '../../adapters/common/adapter.ts';
import type { ChoiceView } from '../../client/engine.ts';
import { SquadError } from '../../engine/base/index.ts';
import type { WaitOptions } from '../../engine/model/index.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { choiceText, takesText } from '../terminal/choices.ts';

/** False if the person left one open. */
export async function askAboutChoices(
  invocation: Invocation,
  alias: string,
  choices: ChoiceView[],
  waitOptions: WaitOptions,
): Promise<boolean> {
  for (const choice of choices) {
    if (waitOptions.signal?.aborted) return false;
    invocation.out.note(choiceText(choice.alias ?? alias, choice, true), 'yellow');
    if (!(await ask(invocation, choice, waitOptions))) return false;
  }
  return true;
}

async function ask(invocation: Invocation, choice: ChoiceView, { timeoutMs, signal }: WaitOptions): Promise<boolean> {
  const { choice_id } = choice;
  const over = new AbortController();
  const stop = () => over.abort();
  signal?.addEventListener('abort', stop);
  // Someone else may answer first, from another terminal or through MCP.
  const settled = invocation
    .squadWith({ signal: over.signal, maxWaitMs: timeoutMs })
    .choices.wait({ choice_id, timeout_ms: Number.MAX_SAFE_INTEGER })
    .then(
      ({ status }) => status !== 'pending',
      () => false,
    )
    .finally(stop);
  const label = choice.options.length === 0 ? 'Answer' : takesText(choice) ? 'A number, or your own words' : 'A number';
  const terminal = createInterface({
    input: process.stdin,
    output: process.stderr,
    prompt: `${label}: `,
    signal: over.signal,
  });
  terminal.on('close', stop).on('SIGINT', () => process.emit('SIGINT', 'SIGINT'));
  const lines = terminal[Symbol.asyncIterator]();
  try {
    while (!over.signal.aborted) {
      terminal.prompt();
      const { value: typed, done } = await lines.next();
      if (done) break;
      // An empty line picks nothing: a question is never answered by default.
      if (typed.trim() === '') continue;
      try {
        await invocation.squad.choices.resolve({ choice_id, ...answerOf(choice, typed.trim()) });
        return true;
      } catch (error) {
        if (!(error instanceof SquadError) || error.code === 'store_unavailable') throw error;
        invocation.out.problem(error);
        if (error.code === 'choice_settled') return true;
      }
    }
  } finally {
    signal?.removeEventListener('abort', stop);
    terminal.close();
  }
  if (await settled) invocation.out.note('It was settled from elsewhere.');
  return settled;
}

function answerOf(choice: ChoiceView, typed: string): Answer {
  const { options } = choice;
  const named = options.find(({ id, label }) => [id, label].some((name) => name.toLowerCase() === typed.toLowerCase()));
  const option = (/^\d+$/.test(typed) ? options[Number(typed) - 1] : undefined) ?? named;
  if (option) return { selected: option.id };
  return takesText(choice) ? { text: typed } : { selected: typed };
}
