import { z } from 'zod';
import { iso } from '../base/ids.ts';
import { findSession } from '../core/sessions.ts';
import { scopes } from '../model/scopes.ts';
import { keys } from '../store/keys.ts';
import { operation } from './operation.ts';

/** A session's choices, settled ones too, oldest first and with Agent Squad's fields. */
export const listSessionChoices = operation(
  z.object({ session_id: z.string() }),
  async (engine, caller, { session_id }) => {
    await findSession(engine, caller, session_id);
    const newest = await engine.store.newest(keys.choices(scopes.session(session_id)), keys.choice, {
      limit: Number.POSITIVE_INFINITY,
    });
    return newest.reverse().map((choice) => ({
      id: choice.id,
      session_id,
      kind: choice.kind,
      job_id: choice.job_id ?? null,
      requester_subagent_id: choice.asker?.subagent_id ?? null,
      target_peer_id: 'main',
      question: choice.question,
      options_json: JSON.stringify(choice.options),
      recommendation_json: choice.recommendation ? JSON.stringify(choice.recommendation) : null,
      status: choice.status,
      selected: choice.answer?.selected ?? null,
      text: choice.answer?.text ?? null,
      rationale: choice.answer?.rationale ?? null,
      created_at: iso(choice.created_at),
      resolved_at: iso(choice.settled_at),
    }));
  },
);
