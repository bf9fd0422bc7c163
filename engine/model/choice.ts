import type { Answer, Question } from '../../adapters/common/adapter.ts';
import { SquadError, stepTo } from '../base/index.ts';
import type { Scope } from './scopes.ts';

export type ChoiceStatus = 'pending' | 'resolved' | 'cancelled';

interface Recommendation {
  option_id: string;
  reason?: string;
  confidence?: 'low' | 'medium' | 'high';
}

export interface Asked extends Question {
  recommendation?: Recommendation;
  /** The name of the workflow whose own question it is. */
  workflow?: string;
}

/**
 * A question, a permission request or a plan to approve, which waits for an answer for as long as it takes. It leaves
 * `pending` once, and never changes after that.
 */
export interface Choice extends Asked {
  id: string;
  status: ChoiceStatus;
  session_id: string;
  scopes: Scope[];
  /** Who asks. Absent for a main agent's own question. */
  asker?: { subagent_id: string; alias: string };
  /** The job that is parked on it. */
  job_id?: string;
  /** The callers who were shown it in the result of a wait, each with the time that it was first shown. */
  shown_to?: Record<string, number>;
  answer?: Answer & { rationale?: string };
  created_at: number;
  settled_at?: number;
}

/** What a choice's asker does, by its kind, as in "fix wants permission". */
export const WISH_OF_KIND = {
  question: 'asks',
  permission: 'wants permission',
  plan: 'has a plan',
  terminal: 'is at a prompt',
};

export function describeChoice({ id, kind, question, options, recommendation }: Choice) {
  return { choice_id: id, kind, question, options, recommendation: recommendation ?? null };
}

/** The answer as a person would say it. */
export function answerText({ options, answer = {} }: Choice): string {
  const option = options.find(({ id }) => id === answer.selected);
  const picked = option && (option.label === option.id ? option.id : `${option.label} (${option.id})`);
  return [picked, answer.text].filter(Boolean).join(': ') + (answer.rationale ? `. Reason: ${answer.rationale}` : '');
}

export function foundChoice(id: string, choice: Choice | undefined): Choice {
  if (choice) return choice;
  throw new SquadError(
    'validation_error',
    `There is no choice ${id}.`,
    `See ${stepTo('choices.list', { all: true })}.`,
  );
}
