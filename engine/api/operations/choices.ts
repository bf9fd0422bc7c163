import { z } from 'zod';
import { forbidden, iso, keepsZero, stepTo } from '../../base/index.ts';
import {
  askChoice,
  awaitAnswer,
  checkAnswer,
  checkDescendant,
  checkPending,
  type Engine,
  findOrStartSession,
  findSession,
  findSubagent,
  forgetShown,
  noteSeen,
  recordAnswer,
  resumeIfAnswered,
  sessionId,
  wholeChoiceId,
} from '../../core/index.ts';
import { type Caller, foundChoice, JOB_STATES, refuseReadOnly, refuseSubagent, scopeOf } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { ANYONE } from '../definition/access.ts';
import { listing, nextCursor, paging } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { answerFields, choiceRow, choiceRowOf, pendingChoiceRows } from '../views/choice.ts';
import { choiceIdOf } from '../views/find-choice.ts';
import { texts, time } from '../views/shapes.ts';

const waitMs = z.int().positive().default(300_000).describe('Ends the wait, not the choice');

const answered = z.object({
  choice_id: z.string(),
  status: z.enum(['pending', 'pending_main_agent', 'resolved', 'cancelled']),
  ...answerFields,
});

export const requestChoice = operation({
  summary: 'Ask for a decision',
  route: 'POST /v1/choices',
  effect: 'acts',
  access: {
    subagents: 'own',
    check(_engine, caller, { subagent_id = caller.subagentId }) {
      if (subagent_id !== caller.subagentId) refuseSubagent(caller, "ask in another's name");
    },
  },
  needsDirectory: true,
  input: z.object({
    session_id: sessionId,
    subagent_id: z.string().optional(),
    question: z.string().min(1),
    options: z
      .array(z.object({ id: z.string().min(1).max(200), label: z.string(), tradeoff: z.string().max(2000).optional() }))
      .min(1)
      .max(50),
    recommendation: z
      .object({
        option_id: z.string(),
        reason: z.string().max(2000).optional(),
        confidence: z.enum(['low', 'medium', 'high']).optional(),
      })
      .optional(),
    blocking: z.boolean().default(true),
    timeout_ms: waitMs,
  }),
  output: answered,
  run: async (engine, caller, { session_id, subagent_id = caller.subagentId, blocking, timeout_ms, ...question }) => {
    const asked = { kind: 'question' as const, ...question };
    const asker = subagent_id ? await findSubagent(engine, caller, { session_id, subagent_id }) : undefined;
    const session = await findOrStartSession(engine, caller, asker?.session_id ?? session_id);
    const choice = await askChoice(engine, asked, session, asker, blocking);
    if (!blocking) return { choice_id: choice.id, status: 'pending_main_agent' as const };
    return awaitAnswer(engine, caller, choice, timeout_ms, asker?.id);
  },
});

export const waitForChoice = operation({
  summary: 'Wait for the answer to a choice',
  route: 'POST /v1/choices/:choice_id/wait',
  effect: 'acts',
  access: ANYONE,
  input: z.object({ session_id: sessionId, choice_id: z.string(), timeout_ms: waitMs }),
  output: answered,
  run: async (engine, caller, { choice_id, timeout_ms }) => {
    const id = await wholeChoiceId(engine, caller, choice_id);
    const choice = foundChoice(id, await engine.store.read(keys.choice(id)));
    return awaitAnswer(engine, caller, choice, timeout_ms, caller.subagentId);
  },
});

export const resolveChoice = operation({
  summary: 'Answer a choice, named by its id or by the alias of the subagent that asks',
  route: 'POST /v1/choices/:choice_id/resolve',
  effect: 'acts',
  access: { subagents: 'own', check: checkAnswerer },
  input: z.object({
    session_id: sessionId,
    choice_id: z.string(),
    selected: keepsZero(z.string()).optional().describe("An option's id"),
    text: keepsZero(z.string()).optional().describe('A free answer, for a question'),
    rationale: z.string().max(10_000).optional(),
    resume: z.boolean().default(true).describe('false: the job goes on only at the next send or wait'),
  }),
  output: z.object({
    status: z.literal('resolved'),
    choice_id: z.string(),
    ...answerFields,
    job_id: z.string().optional(),
    state: z.enum(JOB_STATES).optional(),
    pending_choice_ids: texts.describe('What its job still waits on'),
  }),
  run: async (engine, caller, { session_id, choice_id: word, selected, text, rationale, resume }) => {
    const choice_id = await choiceIdOf(engine, caller, word, session_id);
    return engine.transact(async (tx) => {
      const choice = foundChoice(choice_id, await tx.read(keys.choice(choice_id)));
      checkPending(choice);
      const answer = checkAnswer(choice, { selected, text });
      const job = await recordAnswer(tx, choice, { ...answer, rationale });
      if (job && resume) await resumeIfAnswered(tx, job);
      const pending = job?.choices.filter((raised) => raised.pending).map(({ id }) => id) ?? [];
      return {
        status: 'resolved' as const,
        choice_id,
        ...answer,
        job_id: job?.id,
        state: job?.state,
        pending_choice_ids: pending,
      };
    });
  },
});

/** Checks who may answer. A subagent may answer only those below it, and neither it nor a read-only agent may grant. */
async function checkAnswerer(
  engine: Engine,
  caller: Caller,
  args: { choice_id: string; session_id?: string; selected?: string },
): Promise<void> {
  if (!caller.subagentId && !caller.isReadOnly && !caller.leavesPermissionsToUser) return;
  const id = await choiceIdOf(engine, caller, args.choice_id, args.session_id);
  const { asker, kind, status, job_id } = foundChoice(id, await engine.store.read(keys.choice(id)));
  if (
    caller.leavesPermissionsToUser &&
    kind === 'permission' &&
    status === 'pending' &&
    args.selected?.trim().toLowerCase() !== 'deny'
  )
    throw forbidden('Only the user may grant a permission.', `${stepTo('jobs.wait', { job_id })} asks them.`);
  if (kind !== 'question') refuseReadOnly(caller, 'grant a permission or approve a plan');
  if (!caller.subagentId) return;
  if (!asker) return refuseSubagent(caller, "answer the main agent's question");
  if (asker.subagent_id === caller.subagentId) refuseSubagent(caller, 'resolve its own choices');
  checkDescendant(caller, await engine.store.require(keys.subagent(asker.subagent_id)), 'answer');
  if (kind !== 'question') refuseSubagent(caller, 'grant a permission or approve a plan');
}

export const listChoices = operation({
  summary: 'The pending choices, oldest first',
  route: 'GET /v1/choices',
  effect: 'reads',
  access: ANYONE,
  input: z.object(listing),
  output: z.object({ choices: z.array(choiceRow), next_cursor: nextCursor }),
  run: (engine, caller, args) => pendingChoiceRows(engine, scopeOf(caller, args), args),
});

export const choiceHistory = operation({
  summary: "A session's choices, settled ones too, oldest first",
  route: 'GET /v1/choices/history',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ session_id: z.string(), limit: paging.limit, cursor: paging.cursor }),
  output: z.object({
    choices: z.array(
      choiceRow.extend({
        status: z.enum(['pending', 'resolved', 'cancelled']),
        subagent_id: z.string().nullable(),
        ...answerFields,
        settled_at: time.nullable(),
      }),
    ),
    next_cursor: nextCursor,
  }),
  async run(engine, caller, { session_id, ...selection }) {
    await findSession(engine, caller, session_id);
    const { records, next_cursor } = await engine.store.page(keys.choices(session_id), keys.choice, selection);
    const choices = records.reverse().map((choice) => ({
      ...choiceRowOf(choice),
      status: choice.status,
      subagent_id: choice.asker?.subagent_id ?? null,
      ...choice.answer,
      settled_at: iso(choice.settled_at),
    }));
    return { choices, next_cursor };
  },
});

export const markChoicesSeen = operation({
  summary: 'Note that a listing has shown the caller these questions, so that an alias can stand for one',
  route: 'POST /v1/choices/seen',
  effect: 'acts',
  access: ANYONE,
  input: z.object({ choice_ids: z.array(z.string()) }),
  output: z.object({}),
  async run(engine, caller, { choice_ids }) {
    await noteSeen(engine, caller, choice_ids);
    return {};
  },
});

export const markChoicesUnseen = operation({
  summary: 'Note that a result with these questions never reached the caller, so that no message of its answers them',
  route: 'POST /v1/choices/unseen',
  effect: 'acts',
  access: ANYONE,
  input: z.object({ choice_ids: z.array(z.string()) }),
  output: z.object({}),
  async run(engine, caller, { choice_ids }) {
    await forgetShown(engine, caller, choice_ids);
    return {};
  },
});
