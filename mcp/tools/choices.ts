/** The tools that ask for a decision, and the one that gives it. */
import type { z } from 'zod';
import { OPERATIONS } from '../../client/engine.ts';
import type { ResultOf, Squad } from '../../client/index.ts';
import { parseArguments, SquadError } from '../../engine/base/index.ts';
import type { ToolAnswer, Work } from '../results/answer.ts';
import { leanAnswer } from '../results/lean.ts';
import { running, type Tool } from './tool.ts';

export const CHOICE_TOOLS: Tool[] = [
  {
    name: 'request_choice',
    description: 'As a subagent, ask whoever gave you the work to decide. If status is pending, call wait_choice.',
    effect: 'records',
    ...running('choices.request', choiceAnswer),
  },
  {
    name: 'resolve_choice',
    description: "Answer a subagent's question or permission request. Its job goes on.",
    effect: 'acts',
    ...resolving(OPERATIONS['choices.resolve'].input),
  },
  {
    name: 'wait_choice',
    description: 'Wait for the answer to a choice that you requested.',
    effect: 'waits',
    ...running('choices.wait', choiceAnswer),
  },
];

const NEXT_FOR_ASKER: Record<string, string> = {
  pending: 'No answer yet. Call wait_choice with choice_id; do not decide it yourself.',
  pending_main_agent: 'When you need the answer, call wait_choice with choice_id.',
};

function choiceAnswer(choice: { status: string }): ToolAnswer {
  return { value: { ...choice, next: NEXT_FOR_ASKER[choice.status] } };
}

/** The schema and `run` of `resolve_choice`. The schema gives the default of `resume`. */
export function resolving(
  schema: z.ZodObject<(typeof OPERATIONS)['choices.resolve']['input']['shape']>,
): Pick<Tool, 'schema' | 'run'> {
  return {
    schema,
    async run(squad, raw) {
      const args = parseArguments(schema, raw);
      const resolved = await squad.choices.resolve(args).catch((error) => {
        if (!(error instanceof SquadError) || error.code !== 'choice_settled') throw error;
        const hint = `${error.hint} To hear how the work ends, call wait_subagent or get_tasks.`;
        throw new SquadError(error.code, error.message, hint);
      });
      const { choice_id, job_id, pending_choice_ids } = resolved;
      const answer = { ...leanAnswer({ ...resolved, next: nextStep(resolved) }), answered: choice_id };
      if (!job_id || !args.resume || pending_choice_ids.length > 0) return answer;
      // The answer is stored, so a failure from here on must not look like a refusal.
      const work = await workAround(squad, job_id).catch(() => ({ job_ids: [job_id] }));
      return { ...answer, standing: { work, isGoing: true, questions: [], permissions: [] } };
    },
  };
}

function nextStep({ job_id, pending_choice_ids }: ResultOf<'choices.resolve'>): string | undefined {
  if (pending_choice_ids.length > 0) return 'Answer each of pending_choice_ids with resolve_choice.';
  return job_id && 'Call wait_subagent with job_id.';
}

/** The plan, the run or the first job that a job works for. That is what the main agent started, and wants to hear of. */
async function workAround(squad: Squad, job_id: string): Promise<Work> {
  const { parent } = await squad.jobs.show({ job_id });
  if (!parent) return { job_ids: [job_id] };
  return parent.kind === 'plan' ? { plan: parent.id } : workAround(squad, parent.id);
}
