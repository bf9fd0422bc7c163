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
  /** `own`: a subagent may call it only for itself, or for the subagents and jobs below it. */
  subagents: 'any' | 'own' | 'none';
  /** Throws if this caller may not make this call. */
  check(engine: Engine, caller: Caller, args: Args): Promise<unknown> | unknown;
}

export const ANYONE: Access<unknown> = { subagents: 'any', check() {} };

/** Subagents whose agent allows them to delegate, within their depth. */
export const DELEGATORS: Access<unknown> = { subagents: 'own', check: delegatingParent };

/** `action` completes the refusal "A subagent may not …". */
export function noSubagent(action: string): Access<unknown> {
  return { subagents: 'none', check: (_engine, caller) => refuseSubagent(caller, action) };
}

/** Neither a subagent nor a main agent that the user runs in a read-only mode. */
export function coordinatorOnly<Args>(action: (args: Args) => string): Access<Args> {
  return {
    subagents: 'none',
    check(_engine, caller, args) {
      refuseSubagent(caller, action(args));
      refuseReadOnly(caller, action(args));
    },
  };
}

/** A subagent, only for one below it. With `readOnlyAction`, a read-only main agent is refused as well. */
export function ownSubagent(action: string, readOnlyAction?: string): Access<SubagentRef> {
  return {
    subagents: 'own',
    async check(engine, caller, ref) {
      if (caller.subagentId) checkDescendant(caller, await findRecipient(engine, caller, ref), action);
      if (readOnlyAction) refuseReadOnly(caller, readOnlyAction);
    },
  };
}

/** A subagent, only for a job of one below it. */
export function ownJob(action: string): Access<{ job_id: string }> {
  return {
    subagents: 'own',
    check: async (engine, caller, { job_id }) =>
      caller.subagentId && checkMayDirect(engine, caller, await findJob(engine, caller, job_id), action),
  };
}

/** A subagent may wait only for jobs below it, since any other may need its slot. One that has ended is only read. */
export const WAITS_FOR_OWN: Access<{ job_id?: string; job_ids?: string[] }> = {
  subagents: 'own',
  async check(engine, caller, { job_id, job_ids = job_id ? [job_id] : [] }) {
    for (const word of caller.subagentId ? job_ids : []) {
      const job = await findJob(engine, caller, word);
      if (!isFinal(job.state)) await checkMayDirect(engine, caller, job, 'wait for');
    }
  },
};
