/** While a person has a conversation open in its own CLI, Squad starts none of its jobs. */

import { randomUUID } from 'node:crypto';
import { SquadError, stepTo } from '../base/index.ts';
import { cliOf } from '../config/index.ts';
import { type Caller, refuseSubagent, type Subagent } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine } from './engine.ts';
import { checkOpen, findSubagent, type SubagentRef } from './find-subagent.ts';
import { advanceMailbox } from './mailbox.ts';

export async function findAttachable(engine: Engine, caller: Caller, ref: SubagentRef): Promise<Subagent> {
  refuseSubagent(caller, 'take over a conversation');
  const subagent = await findSubagent(engine, caller, ref);
  checkOpen(subagent);
  if (subagent.host !== engine.host) {
    throw new SquadError(
      'validation_error',
      `"${subagent.alias}" lives on ${subagent.host}.`,
      `Run ${stepTo('attach')} there.`,
    );
  }
  // Refuses early if there is nothing to open. A turn that is under way may yet create the conversation.
  if (subagent.mailbox.length === 0 || !cliOf(subagent.setup).attachArguments) attachCommand(subagent);
  return subagent;
}

/** Gives the command line that opens the conversation in its own CLI. */
export function attachCommand({ alias, setup, conversation }: Subagent): string[] {
  const { label, command, attachArguments } = cliOf(setup);
  if (!attachArguments) {
    const hint = `Talk to it with ${stepTo('send')}.`;
    throw new SquadError('validation_error', `${label} has no terminal interface that Squad can open.`, hint);
  }
  if (!conversation.native_id || !conversation.established) {
    throw new SquadError('validation_error', `"${alias}" has no conversation yet.`, 'Send it a message first.');
  }
  return [...command, ...attachArguments(conversation.native_id)];
}

/** Keeps a subagent's jobs from starting, and gives the hold's token. A job that has begun still runs to its end. */
export function holdMailbox(engine: Engine, subagentId: string): Promise<string> {
  return engine.transact(async (tx) => {
    const subagent = await tx.require(keys.subagent(subagentId));
    checkOpen(subagent);
    subagent.held = { token: randomUUID(), since: tx.now };
    tx.addMember(keys.held(subagent.host), subagentId);
    tx.emit({ type: 'subagent', session_id: subagent.session_id, subagent_id: subagentId });
    return subagent.held.token;
  });
}

/** Ends a hold, so that the subagent's jobs go on. It does nothing if another hold has replaced this one. */
export function releaseMailbox(engine: Engine, subagentId: string, token: string): Promise<void> {
  return engine.transact(async (tx) => {
    const subagent = await tx.require(keys.subagent(subagentId));
    if (subagent.held?.token !== token) return;
    subagent.held = undefined;
    tx.removeMember(keys.held(subagent.host), subagentId);
    tx.emit({ type: 'subagent', session_id: subagent.session_id, subagent_id: subagentId });
    await advanceMailbox(tx, subagent);
  });
}

export async function heldSubagents({ store, host }: Engine): Promise<Subagent[]> {
  return store.readAll((await store.members(keys.held(host))).map(keys.subagent));
}

/** Gives the subagent's job that has begun and not ended, if there is one. */
export async function jobUnderWay({ store }: Engine, subagentId: string) {
  const [first] = (await store.require(keys.subagent(subagentId))).mailbox;
  const job = first ? await store.require(keys.job(first)) : undefined;
  return job?.runnable ? job : undefined;
}
