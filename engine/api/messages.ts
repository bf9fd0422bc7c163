import { z } from 'zod';
import { findSubagent, subagentRef } from '../core/find-subagent.ts';
import { findSession } from '../core/sessions.ts';
import { describeMessage, readTimeline } from '../core/timeline.ts';
import { keys } from '../store/keys.ts';
import { operation } from './operation.ts';

export const getMessages = operation(
  z.object({
    ...subagentRef,
    limit: z.int().positive().default(500),
    offset: z.int().nonnegative().default(0).describe('How many of the newest to skip'),
  }),
  async (engine, caller, { limit, offset, ...ref }) => {
    const owner =
      ref.alias || ref.subagent_id
        ? await findSubagent(engine, caller, ref)
        : await findSession(engine, caller, ref.session_id);
    if (!owner) return { messages: [], total: 0 };
    const { store } = engine;
    const [page, total] = await Promise.all([
      readTimeline(store, owner.id, limit, offset),
      store.itemCount(keys.timeline(owner.id)),
    ]);
    return { messages: await Promise.all(page.map((message) => describeMessage(store, message))), total };
  },
);
