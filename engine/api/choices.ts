import { z } from 'zod';
import { iso } from '../base/ids.ts';
import { keepsZero } from '../base/input/placeholders.ts';
import type { Engine } from '../core/engine.ts';
import { findSubagent } from '../core/find-subagent.ts';
import { logNotice } from '../core/log.ts';
import { wholeChoiceId } from '../core/prefixes.ts';
import { createChoice, raiseChoice } from '../core/raise-choice.ts';
import { checkAnswer, checkAnswerer, checkPending, recordAnswer, resumeIfAnswered } from '../core/resolve-choice.ts';
import { findOrStartSession, listing, sessionId } from '../core/sessions.ts';
import { move } from '../core/transitions.ts';
import { type Caller, refuseSubagent, scopeOf, waitOptionsOf } from '../model/caller.ts';
import { type Choice, describeChoice, foundChoice } from '../model/choice.ts';
import { aboutJob } from '../model/events.ts';
import { scopes } from '../model/scopes.ts';
import { keys } from '../store/keys.ts';
import { choiceIdOf } from './find-choice.ts';
import { operation } from './operation.ts';

const waitMs = z.int().positive().default(300_000).describe('Ends the wait, not the choice');

export const requestChoice = operation(
  z.object({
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
  async (engine, caller, { session_id, subagent_id = caller.subagentId, blocking, timeout_ms, ...question }) => {
    if (subagent_id !== caller.subagentId) refuseSubagent(caller, "ask in another's name");
    const asked = { kind: 'question' as const, ...question };
    const asker = subagent_id ? await findSubagent(engine, caller, { session_id, subagent_id }) : undefined;
    const session = await findOrStartSession(engine, caller, asker?.session_id ?? session_id);
    const choice = await engine.transact(async (tx) => {
      const [current] = asker && blocking ? (await tx.require(keys.subagent(asker.id))).mailbox : [];
      const job = current ? await tx.require(keys.job(current)) : undefined;
      if (!job?.attempt || job.cancel_requested || (job.state !== 'running' && job.state !== 'parked')) {
        const listedIn = asker?.scopes ?? [...session.scopes, scopes.session(session.id)];
        return createChoice(tx, asked, {
          session_id: session.id,
          scopes: listedIn,
          asker: asker && { subagent_id: asker.id, alias: asker.alias },
        });
      }
      const raised = raiseChoice(tx, job, asked);
      logNotice(tx, job, `Asks: ${asked.question}`);
      if (job.state === 'running') await move(tx, job, 'park');
      tx.emit({ type: 'control', ...aboutJob(job) });
      return raised;
    });
    if (!blocking) return { choice_id: choice.id, status: 'pending_main_agent' };
    return awaitAnswer(engine, caller, choice, timeout_ms, asker?.id);
  },
);

export const waitForChoice = operation(
  z.object({ session_id: sessionId, choice_id: z.string(), timeout_ms: waitMs }),
  async (engine, caller, { choice_id, timeout_ms }) => {
    const id = await wholeChoiceId(engine, caller, choice_id);
    const choice = foundChoice(id, await engine.store.read(keys.choice(id)));
    return awaitAnswer(engine, caller, choice, timeout_ms, caller.subagentId);
  },
);

function awaitAnswer(engine: Engine, caller: Caller, { id, job_id }: Choice, timeoutMs: number, waiterId?: string) {
  return engine.feed.watch(
    (event) => (event.type === 'choice' && event.choice_id === id) || (event.type === 'job' && event.job_id === job_id),
    () =>
      engine.transact(async (tx) => {
        const choice = await tx.require(keys.choice(id));
        const isOwn = choice.status === 'resolved' && job_id && waiterId === choice.asker?.subagent_id;
        const job = isOwn ? await tx.require(keys.job(job_id)) : undefined;
        const raised = job?.choices.find((entry) => entry.id === id);
        // The answer sets the subagent working again, so it gets it only once its job has a slot.
        if (choice.status === 'pending' || (raised && job?.state !== 'running'))
          return { value: { choice_id: id, status: 'pending' }, done: false };
        if (raised && !caller.signal?.aborted) raised.taken = true;
        return { value: { choice_id: id, status: choice.status, ...choice.answer }, done: true };
      }),
    waitOptionsOf(caller, timeoutMs),
  );
}

/** The pending ones, oldest first. */
export const listChoices = operation(z.object(listing), async (engine, caller, args) => {
  const newest = await engine.store.newest(keys.choices(scopeOf(caller, args), 'pending'), keys.choice, {
    limit: args.limit,
  });
  return newest.reverse().map((choice) => ({
    ...describeChoice(choice),
    job_id: choice.job_id ?? null,
    alias: choice.asker?.alias ?? null,
    session_id: choice.session_id,
    created_at: iso(choice.created_at),
  }));
});

export const resolveChoice = operation(
  z.object({
    session_id: sessionId,
    choice_id: z.string(),
    selected: keepsZero(z.string()).optional().describe("An option's id"),
    text: keepsZero(z.string()).optional().describe('A free answer, for a question'),
    rationale: z.string().max(10_000).optional(),
    resume: z.boolean().default(true).describe('false: the job goes on only at the next send or wait'),
  }),
  async (engine, caller, { session_id, choice_id: word, selected, text, rationale, resume }) => {
    const choice_id = await choiceIdOf(engine, caller, word, session_id);
    return engine.transact(async (tx) => {
      const choice = foundChoice(choice_id, await tx.read(keys.choice(choice_id)));
      await checkAnswerer(tx, caller, choice);
      checkPending(choice);
      const answer = checkAnswer(choice, { selected, text });
      const job = await recordAnswer(tx, choice, { ...answer, rationale });
      if (job && resume) await resumeIfAnswered(tx, job);
      const pending = job?.choices.filter((raised) => raised.pending).map(({ id }) => id) ?? [];
      return {
        status: 'resolved',
        choice_id,
        ...answer,
        job_id: job?.id,
        state: job?.state,
        pending_choice_ids: pending,
      };
    });
  },
);

/** Agent Squad's callers follow an answer with a message. Were the job resumed first, that would be a second turn. */
export const storeAnswer = operation(
  resolveChoice.schema.extend({ resume: z.boolean().default(false).describe('true: the job goes on at once') }),
  resolveChoice,
);
