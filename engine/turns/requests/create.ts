import { z } from 'zod';
import { list, SquadError, shortText } from '../../base/index.ts';
import { removeSubagentFiles, saveEnvironment } from '../../config/index.ts';
import { addToSession, adopt, delegatingTurn, type Engine, sessionId, type Transaction } from '../../core/index.ts';
import { type Caller, type Parent, type Subagent, scopes } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { offerSpare, type Spare, spareKeyOf, takeSpare } from '../subagents/spares.ts';
import { type CheckedRequest, type Draft, draftSubagents } from './draft.ts';
import { acceptClose } from './stop.ts';

export const subagentOptions = {
  session_id: sessionId,
  agent: shortText.optional().describe('A named role, such as scout, reviewer or general'),
  cli: shortText.optional().describe('Such as codex or claude. Default: the first usable one'),
  alias: z
    .string()
    .regex(/^[^\s\p{C}-][^\p{C}]{0,63}$/u, 'up to 64 printable characters, the first neither a space nor a dash')
    .optional()
    .describe('A name to send follow-ups to'),
  role: z.string().max(2000).optional(),
  cwd: shortText.optional(),
  permission_profile: shortText
    .optional()
    .describe("readonly, prompt (asks you first) or workspace. Default and ceiling: the user's setting"),
  model: shortText.optional(),
  reasoning_effort: shortText.optional(),
  fallback: list(shortText).optional().describe('CLIs to hand over to at a usage limit'),
  worktree: z.boolean().optional().describe('Work in a git worktree of its own; apply or discard it afterwards'),
  base: shortText.optional().describe('Start the worktree from this commit, not from the checkout as it is'),
  review_of: shortText.optional().describe("An alias: review the change in that subagent's worktree"),
  host: shortText.optional().describe('Another machine on the same Redis; needs an absolute cwd'),
};

export type SubagentOptions = z.output<z.ZodObject<typeof subagentOptions>>;

/**
 * Makes subagents in one transaction, so that all of them are stored or none is. `store` is called for each in turn,
 * and stores it with `addSubagent` unless it finds that an earlier request has done the work.
 */
export async function createSubagents<T>(
  engine: Engine,
  caller: Caller,
  requests: CheckedRequest[],
  store: (tx: Transaction, draft: Draft, index: number) => Promise<T>,
): Promise<T[]> {
  const { home } = engine;
  const drafts = await draftSubagents(engine, caller, requests);
  const spares = new Map<Draft, Spare>();
  let unused = drafts;
  try {
    for (const draft of drafts) {
      const { subagent, env, roleText } = draft;
      if (!env) continue;
      const spare = !caller.takesNoSpares && takeSpare(home, spareKeyOf(subagent, env, roleText));
      if (spare) {
        subagent.id = spare.id;
        spares.set(draft, spare);
      } else saveEnvironment(home, subagent.id, env);
    }
    return await engine.transact(async (tx) => {
      // The transaction runs again if it lost to another writer, and then nothing has been stored yet.
      unused = drafts;
      const values: T[] = [];
      for (const [index, draft] of drafts.entries()) values.push(await store(tx, structuredClone(draft), index));
      const stored = await Promise.all(drafts.map(({ subagent }) => tx.read(keys.subagent(subagent.id))));
      // If the commit fails from here on, it may still have applied. A worker's sweep finds that out.
      unused = drafts.filter((_, index) => !stored[index]);
      return values;
    });
  } finally {
    for (const draft of unused) {
      const spare = spares.get(draft);
      if (spare) offerSpare(home, spare);
      else removeSubagentFiles(home, draft.subagent.id);
    }
  }
}

/** Stores a drafted subagent. If another subagent asked for it, returns that one's turn as the parent. */
export async function addSubagent(
  tx: Transaction,
  caller: Caller,
  { subagent, config, roleText }: Draft,
): Promise<Parent | undefined> {
  const parent = await delegatingTurn(tx, caller);
  await adopt(tx, subagent, config);
  await storeSubagent(tx, subagent, roleText);
  return parent;
}

export async function storeSubagent(tx: Transaction, subagent: Subagent, roleText?: string): Promise<void> {
  if (roleText) tx.set(keys.text(subagent.id), roleText);
  const { id, alias, session_id } = subagent;
  const [holderId] = await Promise.all([tx.read(keys.alias(session_id, alias)), addToSession(tx, session_id, id)]);
  if (holderId) await takeAlias(tx, await tx.require(keys.subagent(holderId)), subagent.ancestors.at(-1));
  tx.write(keys.alias(session_id, alias), id);
  tx.write(keys.subagent(id), subagent);
  for (const scope of subagent.scopes) {
    tx.index(keys.subagents(scope), id);
    if (scope !== scopes.all && scope !== scopes.session(session_id)) tx.addMember(keys.namesakes(scope, alias), id);
  }
}

/** Refuses a taken alias, unless its holder failed before it had a conversation: the command can then be run again. */
async function takeAlias(tx: Transaction, holder: Subagent, parentId: string | undefined): Promise<void> {
  if (holder.closed_at) return;
  const latest = holder.latest_job_id ? await tx.read(keys.job(holder.latest_job_id)) : undefined;
  const isAnothers = parentId !== undefined && !holder.ancestors.includes(parentId);
  if (isAnothers || holder.conversation.established || holder.mailbox.length > 0 || latest?.state !== 'failed') {
    throw new SquadError(
      'alias_in_use',
      `This session already has a subagent called "${holder.alias}".`,
      'Send it a message, close it, or pick another alias.',
    );
  }
  await acceptClose(tx, holder);
  tx.emit({ type: 'subagent', session_id: holder.session_id, subagent_id: holder.id });
}
