import { z } from 'zod';
import { CANCEL_WAIT_MS } from '../core/cancel.ts';
import { checkDescendant } from '../core/family.ts';
import { findSubagent, subagentRef } from '../core/find-subagent.ts';
import { waitOptionsOf } from '../model/caller.ts';
import { stop } from '../turns/requests/stop.ts';
import { operation } from './operation.ts';

export const stopSubagent = operation(
  z.object({ ...subagentRef, close: z.boolean().default(false).describe('End it for good and free its alias') }),
  async (engine, caller, { close, ...ref }) => {
    const target = await findSubagent(engine, caller, ref);
    checkDescendant(caller, target, 'stop');
    const { id, alias } = target;
    const { status, cancelled } = await stop(engine, id, close, waitOptionsOf(caller, CANCEL_WAIT_MS));
    return { subagent_id: id, alias, status, cancelled_job_ids: cancelled.map((job) => job.id) };
  },
);
