import { z } from 'zod';
import { SquadError } from '../base/errors.ts';
import { iso } from '../base/ids.ts';
import { describeSession, findSession } from '../core/sessions.ts';
import { keys } from '../store/keys.ts';
import { getMessages } from './messages.ts';
import { operation } from './operation.ts';
import { listSubagents } from './subagents.ts';

export const showSession = operation(
  z.object({ session_id: z.string(), limit: z.int().positive().default(50) }),
  async (engine, caller, { session_id, limit }) => {
    const session = await findSession(engine, caller, session_id);
    if (!session) throw new SquadError('session_not_found', 'No session was named.', 'See `squad sessions ls`.');
    const artifactIds = await engine.store.items(keys.artifacts(session.id), -limit, -1);
    const artifacts = await engine.store.readAll(artifactIds.map(keys.artifact));
    return {
      ...(await describeSession(engine, session)),
      subagents: await listSubagents(engine, caller, { session_id, limit: 1000 }),
      messages: (await getMessages(engine, caller, { session_id, limit })).messages,
      artifacts: artifacts.map(({ id, kind, path, created_at }) => ({ id, kind, path, created_at: iso(created_at) })),
    };
  },
);
