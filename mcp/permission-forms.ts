/** Permission requests as forms for the host's user, and what the user fills in as their answers. */

import { type ElicitRequestFormParams, type InputRequests, inputResponse } from '@modelcontextprotocol/server';
import stringWidth from 'string-width';
import type { Squad } from '../client/index.ts';
import { SquadError } from '../engine/base/index.ts';
import type { Standing } from './results/answer.ts';

/** Forms by the ids of their choices. */
export type Forms = Record<string, ElicitRequestFormParams>;

/** The most forms that a host is given together. The others follow once these are answered. */
const FORMS_AT_ONCE = 8;
/** Claude Code shows the first three lines of a form, and cuts each at the terminal's edge. */
const SURELY_SHOWN = { lines: 2, columns: 74 };

/** Makes the forms for those of the requests that are still open. */
export async function formsFor(squad: Squad, requests: Standing['permissions'], isModern: boolean): Promise<Forms> {
  const forms: Forms = {};
  for (const { choice_id, job_id } of requests.slice(0, FORMS_AT_ONCE)) {
    const job = await squad.jobs.show({ job_id });
    const choice = job.choices.find((open) => open.choice_id === choice_id && open.kind === 'permission');
    if (!choice) continue;
    const { options } = choice;
    // 2025-06-18 knows no `oneOf`.
    const list = isModern
      ? { oneOf: options.map(({ id, label }) => ({ const: id, title: label })) }
      : { enum: options.map(({ id }) => id), enumNames: options.map(({ label }) => label) };
    forms[choice_id] = {
      mode: 'form',
      message: formMessage(choice.alias ?? job.alias ?? job.workflow, choice.question),
      requestedSchema: {
        type: 'object',
        properties: { answer: { type: 'string', title: 'Answer', ...list } },
        required: ['answer'],
      },
    };
  }
  return forms;
}

/** A request that a host may cut says so in the one line that is sure to show. Nobody should grant what they cannot read. */
function formMessage(asker: string | undefined, question: string): string {
  const lines = question.split('\n');
  const isShort =
    lines.length <= SURELY_SHOWN.lines && lines.every((line) => stringWidth(line) <= SURELY_SHOWN.columns);
  const warning = isShort ? '' : 'Long: read all of it with `squad choices ls` before you allow it. ';
  return `${warning}The subagent "${asker}" asks:\n${question}`;
}

export function inputRequestsOf(forms: Forms): InputRequests {
  return Object.fromEntries(
    Object.entries(forms).map(([id, params]) => [id, { method: 'elicitation/create', params }]),
  );
}

/**
 * Stores what the user said to these choices, and passes over a response to any other. Declining denies. A form that
 * was cancelled or names no option is no answer, since a headless host cancels them all.
 */
export async function storeAnswers(user: Squad, choiceIds: string[], responses: Record<string, unknown> | undefined) {
  const unanswered: string[] = [];
  const notices: string[] = [];
  for (const choice_id of choiceIds) {
    const selected = optionIn(responses, choice_id);
    try {
      if (selected === undefined) unanswered.push(choice_id);
      else await user.choices.resolve({ choice_id, selected });
    } catch (error) {
      if (!(error instanceof SquadError) || !['choice_settled', 'validation_error'].includes(error.code)) throw error;
      if (error.code === 'validation_error') unanswered.push(choice_id);
      notices.push(`The user's answer in a form was not taken. ${error.message}`);
    }
  }
  return { unanswered, notices };
}

export function isAnyDeclined(choiceIds: string[], responses: Record<string, unknown> | undefined): boolean {
  const views = choiceIds.map((id) => inputResponse(responses, id));
  return views.some((response) => response.kind === 'elicit' && response.action === 'decline');
}

function optionIn(responses: Record<string, unknown> | undefined, choiceId: string): string | undefined {
  const response = inputResponse(responses, choiceId);
  if (response.kind !== 'elicit' || response.action === 'cancel') return undefined;
  if (response.action === 'decline') return 'deny';
  return typeof response.content?.answer === 'string' ? response.content.answer : undefined;
}
