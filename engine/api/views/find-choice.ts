/** Finds the choice that a word means: an id, the start of one, or the alias of the subagent that asks. */

import { preview } from '../../../adapters/text/text.ts';
import { SquadError, stepTo } from '../../base/index.ts';
import { checkDescendant, type Engine, hasSeen, listChoiceCandidates, wholeChoiceId } from '../../core/index.ts';
import { type Caller, type Subagent, scopes } from '../../model/index.ts';
import { findRecipient } from '../../plans/index.ts';
import { keys } from '../../store/index.ts';

const QUOTED_CHARS = 2000;

/** Gives the choice's id. A whole id wins over an alias, and an alias over the start of an id. */
export async function choiceIdOf(engine: Engine, caller: Caller, word: string, session_id?: string): Promise<string> {
  if (await engine.store.hasAny(keys.choice(word))) return word;
  const asker = await findRecipient(engine, caller, { alias: word, session_id }).catch((error) => {
    if (error instanceof SquadError && error.code === 'subagent_not_found') return error;
    throw error;
  });
  if (!(asker instanceof SquadError)) return openQuestionOf(engine, caller, asker);
  const id = await wholeChoiceId(engine, caller, word);
  // Why an alias was not found may matter: other sessions can have subagents of that name.
  if (id === word && !/^(ch|choice)_/.test(word))
    throw new SquadError(
      'validation_error',
      `There is no choice ${word}. ${asker.message}`,
      `See ${stepTo('choices.list', { all: true })}.`,
    );
  return id;
}

/** Gives a subagent's one open question, but only if the caller has seen it, as an alias does not say which. */
async function openQuestionOf(engine: Engine, caller: Caller, subagent: Subagent): Promise<string> {
  checkDescendant(caller, subagent, 'answer');
  const { id, alias, session_id } = subagent;
  const open = await engine.store.newest(keys.choices(scopes.session(session_id), 'pending'), keys.choice, {
    limit: Number.POSITIVE_INFINITY,
    where: ({ asker }) => asker?.subagent_id === id,
  });
  const [choice] = open;
  const refusal = (message: string, hint: string) => new SquadError('validation_error', message, hint);
  if (!choice) throw refusal(`"${alias}" has no open question.`, `See ${stepTo('choices.list')}.`);
  if (open.length > 1) {
    const message = `"${alias}" has ${open.length} open questions: ${listChoiceCandidates(open.reverse())}.`;
    throw refusal(message, 'Name one by its id, or by the start of that.');
  }
  if (await hasSeen(engine, caller, choice)) return choice.id;
  const options = choice.options.map((option) => option.id).join(', ');
  throw refusal(
    `Nothing was answered, because you have not been shown what "${alias}" asks now: ${preview(choice.question, QUOTED_CHARS)}`,
    `To answer that, name ${choice.id} in the place of the alias.${options && ` Its options are: ${preview(options, QUOTED_CHARS)}.`}`,
  );
}
