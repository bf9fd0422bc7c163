/** Fits the list of CLIs into a result. A CLI may list hundreds of models, and a result has room for a few. */

import type { ResultOf } from '../../client/index.ts';
import type { ToolAnswer } from './answer.ts';
import { fits, largest, RESULT_BYTES } from './envelope.ts';

/** How many more models are listed by id alone for each one that is described in full. */
const NAMED_PER_DESCRIBED = 4;
/** The listing's size limit, which leaves room for the notices that any result may carry. */
const BYTES = RESULT_BYTES - 2000;

export function typesAnswer(listing: ResultOf<'subagents.types'>): ToolAnswer {
  const withModels = (amount: number) => ({
    ...listing,
    available_subagents: listing.available_subagents.map((type) => shortened(type, amount)),
  });
  const most = Math.max(1, ...listing.available_subagents.map((type) => type.model_discovery.models.length));
  return { value: withModels(largest(1, most, (amount) => fits(withModels(amount), BYTES))) };
}

function shortened(type: ResultOf<'subagents.types'>['available_subagents'][number], amount: number) {
  const { models, ...discovery } = type.model_discovery;
  if (models.length <= amount) return type;
  const named = models.slice(amount, amount * (1 + NAMED_PER_DESCRIBED)).map(({ id }) => id);
  const unnamed = models.length - amount - named.length;
  return {
    ...type,
    model_discovery: {
      ...discovery,
      models: models.slice(0, amount),
      other_models: named,
      more: unnamed > 0 ? `${unnamed} more: call again with cli and search` : undefined,
    },
  };
}
