/** The rules for who may call an operation. People, their programs and main agents that may write can call any. */
import {
  checkDescendant,
  checkMayDirect,
  delegatingParent,
  type Engine,
  findJob,
  type SubagentRef,
} from '../../core/index.ts';
import { type Caller, isFinal, refuseReadOnly, refuseSubagent } from '../../model/index.ts';
import { findRecipient } from '../../plans/index.ts';

export interface Access<Args> {
  /** Which subagents may call it. With `own`, one may do so only for itself, or for the subagents and jobs below it. */
  subagents: 'any' | 'own' | 'none';
  /** Throws if this caller may not make this call. */
  check(engine: Engine, caller: Caller, args: Args): Promise<unknown> | unknown;
}

export const ANYONE: Access<unknown> = { subagents: 'any', check() {} };

/** Admits a subagent only if its agent allows it to delegate, within its depth. */
export const DELEGATORS: Access<unknown> = { subagents: 'own', check: delegatingParent };

/** Refuses every subagent. `action` completes the message "A subagent may not …". */
export function noSubagent(action: string): Access<unknown> {
  return { subagents: 'none', check: (_engine, caller) => refuseSubagent(caller, action) };
}

/** Refuses subagents, and main agents that the user runs in a read-only mode. */
export function coordinatorOnly<Args>(action: (args: Args) => string): Access<Args> {
  return {
    subagents: 'none',
    check(_engine, caller, args) {
      refuseSubagent(caller, action(args));
      refuseReadOnly(caller, action(args));
    },
  };
}

/** Admits a subagent only for a target below it. With `readOnlyAction`, it refuses a read-only main agent as well. */
export function ownSubagent(action: string, readOnlyAction?: string): Access<SubagentRef> {
  return {
    subagents: 'own',
    async check(engine, caller, ref) {
      if (caller.subagentId) checkDescendant(caller, await findRecipient(engine, caller, ref), action);
      if (readOnlyAction) refuseReadOnly(caller, readOnlyAction);
    },
  };
}

/** Admits a subagent only for the job of a subagent below it. */
export function ownJob(action: string): Access<{ job_id: string }> {
  return {
    subagents: 'own',
    check: async (engine, caller, { job_id }) =>
      caller.subagentId && checkMayDirect(engine, caller, await findJob(engine, caller, job_id), action),
  };
}

/** Lets a subagent wait only for jobs below it, since any other may need its slot. It may read any finished job. */
export const WAITS_FOR_OWN: Access<{ job_id?: string; job_ids?: string[] }> = {
  subagents: 'own',
  async check(engine, caller, { job_id, job_ids = job_id ? [job_id] : [] }) {
    for (const word of caller.subagentId ? job_ids : []) {
      const job = await findJob(engine, caller, word);
      if (!isFinal(job.state)) await checkMayDirect(engine, caller, job, 'wait for');
    }
  },
};
