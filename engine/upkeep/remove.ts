/** Deletes records together with their index entries, in one step, and only if nothing has touched them meanwhile. */

import type { Engine, Transaction } from '../core/index.ts';
import type { Artifact, Choice, Job, Message, Plan, Session, Subagent } from '../model/index.ts';
import { removePlanRecords } from '../plans/index.ts';
import { keys } from '../store/index.ts';
import { releaseImages } from '../turns/index.ts';
import { removeRunRecords } from '../workflows/index.ts';

export function removePlan(engine: Engine, { id, updated_at }: Plan): Promise<boolean> {
  return engine.transact(async (tx) => {
    const plan = await tx.read(keys.plan(id));
    if (plan?.updated_at !== updated_at) return false;
    removePlanRecords(tx, plan);
    return true;
  });
}

export function removeFamily(engine: Engine, family: Subagent[], jobIds: string[]): Promise<boolean> {
  return engine.transact(async (tx) => {
    const now = await Promise.all(family.map(({ id }) => tx.read(keys.subagent(id))));
    if (JSON.stringify(now) !== JSON.stringify(family)) return false;
    for (const job of await tx.store.readAll(jobIds.map(keys.job))) await removeJob(tx, job);
    const messageIds = new Set((await Promise.all(family.map((member) => removeSubagent(tx, member)))).flat());
    // The session's lists are read once for all, since a plan's family has thousands of members.
    const { session_id } = family[0] as Subagent;
    const ids = new Set<string | null | undefined>([...jobIds, ...family.map(({ id }) => id)]);
    await removeNotices(tx, session_id, (subject) => ids.has(subject));
    await removeArtifacts(
      tx,
      session_id,
      ({ producer, text_id, kind }) => (kind === 'patch' && ids.has(producer)) || messageIds.has(text_id),
    );
    await removeChoices(tx, session_id, ({ asker }) => ids.has(asker?.subagent_id));
    return true;
  });
}

/** Removes a job that has ended, from the store and from Bull Board. */
export async function removeJob(tx: Transaction, job: Job): Promise<void> {
  tx.delete(keys.job(job.id), keys.log(job.id), keys.text(job.id), ...(job.key_record ? [job.key_record] : []));
  if (job.kind === 'turn') await releaseImages(tx, job);
  if (job.kind === 'workflow') removeRunRecords(tx, job);
  for (const scope of job.scopes)
    for (const index of [keys.jobs(scope), keys.jobs(scope, job.state)]) tx.unindex(index, job.id);
  tx.syncJob(job);
}

/** Removes a subagent with its timeline, and returns the ids of its messages. */
async function removeSubagent(tx: Transaction, { id, alias, session_id, scopes, host }: Subagent): Promise<string[]> {
  tx.write(keys.subagent(id), undefined);
  if ((await tx.read(keys.alias(session_id, alias))) === id) tx.write(keys.alias(session_id, alias), undefined);
  for (const scope of scopes) {
    tx.unindex(keys.subagents(scope), id);
    tx.removeMember(keys.namesakes(scope, alias), id);
  }
  tx.unindex(keys.warm(host), id);
  tx.delete(keys.text(id));
  const messages = await removeTimeline(tx, id);
  for (const json of messages.values()) tx.removeItem(keys.timeline(session_id), json);
  return [...messages.keys()];
}

export function removeSession(engine: Engine, { id, scopes, owner_key }: Session): Promise<boolean> {
  return engine.transact(async (tx) => {
    if (!(await tx.read(keys.session(id)))) return false;
    // This read guards the transaction: adding a subagent or a command changes the key, and so keeps the session.
    await tx.read(keys.newestInSession(id));
    if ((await tx.store.idCount(keys.subagents(id))) + (await tx.store.idCount(keys.jobs(id))) > 0) return false;
    tx.write(keys.newestInSession(id), undefined);
    tx.write(keys.session(id), undefined);
    if (owner_key && (await tx.read(owner_key)) === id) tx.write(owner_key, undefined);
    for (const scope of scopes) tx.unindex(keys.sessions(scope), id);
    await removeNotices(tx, id, () => true);
    await removeTimeline(tx, id);
    await removeArtifacts(tx, id, () => true);
    await removeChoices(tx, id, () => true);
    tx.delete(keys.usage(id), keys.aliasCounters(id), keys.programs(id));
    return true;
  });
}

async function removeNotices(tx: Transaction, sessionId: string, isDoomed: (subject: string) => boolean) {
  const notices = Object.entries(await tx.store.fields(keys.notices(sessionId))).map(([subject, json]) => ({
    subject,
    agentId: JSON.parse(json).to.id as string,
  }));
  const stillNoticed = new Set(notices.filter(({ subject }) => !isDoomed(subject)).map(({ agentId }) => agentId));
  for (const { subject, agentId } of notices.filter(({ subject }) => isDoomed(subject))) {
    tx.removeField(keys.notices(sessionId), subject);
    if (!stillNoticed.has(agentId)) tx.removeMember(keys.noticedSessions(agentId), sessionId);
  }
}

/** Removes a timeline with its texts. Returns each message as it was stored, by its id. */
async function removeTimeline(tx: Transaction, ownerId: string): Promise<Map<string, string>> {
  const stored = await tx.store.items(keys.timeline(ownerId));
  const messages = new Map(stored.map((json) => [(JSON.parse(json) as Message).id, json]));
  for (const id of messages.keys()) tx.delete(keys.text(id));
  tx.delete(keys.timeline(ownerId));
  return messages;
}

async function removeArtifacts(
  tx: Transaction,
  sessionId: string,
  isDoomed: (artifact: Artifact) => boolean,
): Promise<void> {
  const ids = await tx.store.items(keys.artifacts(sessionId));
  for (const { id } of (await tx.store.readAll(ids.map(keys.artifact))).filter(isDoomed)) {
    tx.delete(keys.artifact(id), keys.text(id));
    tx.removeItem(keys.artifacts(sessionId), id);
  }
}

async function removeChoices(tx: Transaction, sessionId: string, isDoomed: (choice: Choice) => boolean): Promise<void> {
  const ids = await tx.store.ids(keys.choices(sessionId));
  for (const { id, scopes, status } of (await tx.store.readAll(ids.map(keys.choice))).filter(isDoomed)) {
    if (status === 'pending') continue;
    tx.delete(keys.choice(id), keys.choiceReaders(id));
    for (const scope of scopes) tx.unindex(keys.choices(scope), id);
  }
}
