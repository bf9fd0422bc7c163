import { z } from 'zod';
import { iso } from '../base/ids.ts';
import { scopeOf } from '../model/caller.ts';
import type { Subagent } from '../model/subagent.ts';
import { keys } from '../store/keys.ts';
import { describeContext } from '../turns/subagents/context-guard.ts';
import { operation } from './operation.ts';

const LISTED = 200;
const UNKNOWN = { tokens: null, peak: null, window: null, compactions: null, level: null };

/** The open subagents' context sizes, newest first. */
export const listContexts = operation(
  z.object({ session: z.string().optional(), all: z.boolean().optional() }),
  async ({ store }, caller, { session = '', all }) => {
    const where = ({ session_id: id, closed_at }: Subagent) =>
      !closed_at && (id.startsWith(session) || id.startsWith(`sess_${session}`));
    const subagents = await store.newest(
      keys.subagents(scopeOf(caller, { all: all || session !== '' })),
      keys.subagent,
      { limit: LISTED, where },
    );
    return subagents.map((subagent) => ({
      session_id: subagent.session_id,
      subagent_id: subagent.id,
      alias: subagent.alias,
      cli: subagent.setup.cli,
      model: subagent.conversation.model ?? subagent.setup.model ?? null,
      ...(describeContext(subagent) ?? UNKNOWN),
      updated_at: iso(subagent.conversation.context?.updated_at),
    }));
  },
);
