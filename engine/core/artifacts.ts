import { z } from 'zod';
import { operation } from '../api/operation.ts';
import { checkRoomForWork } from '../base/disk.ts';
import { SquadError } from '../base/errors.ts';
import { iso, newId } from '../base/ids.ts';
import { checkSize, MAX_ARTIFACT_CHARS } from '../base/limits.ts';
import { refuseSubagent } from '../model/caller.ts';
import { subagentFields } from '../model/job-kinds.ts';
import type { Artifact, Message } from '../model/session.ts';
import { keys } from '../store/keys.ts';
import type { Store } from '../store/store.ts';
import type { Engine, Transaction } from './engine.ts';
import { findOrStartSession, findSession, sessionId } from './sessions.ts';

const MAX_METADATA_CHARS = 4000;
const PAGED_MS = 60_000;

export const postArtifact = operation(
  z.object({
    session_id: sessionId,
    kind: z.string().min(1).max(100).describe('Such as patch, review or notes'),
    content: z.string(),
    path: z.string().max(1024).optional(),
    metadata: z.record(z.string(), z.unknown()).optional(),
    producer_peer_id: z.string().max(100).optional(),
  }),
  async (engine, caller, { session_id, kind, content, path, metadata = {}, producer_peer_id }) => {
    const metadata_json = JSON.stringify(metadata);
    checkSize('artifact', content, MAX_ARTIFACT_CHARS);
    checkSize('metadata', metadata_json, MAX_METADATA_CHARS);
    checkRoomForWork(engine.home);
    const session = await findOrStartSession(engine, caller, session_id);
    if (caller.subagentId && session.id !== (await findSession(engine, caller))?.id)
      refuseSubagent(caller, 'post to another session');
    const id = newId('art');
    const producer = caller.subagentId ?? producer_peer_id ?? 'main';
    await engine.transact(async (tx) => {
      tx.set(keys.text(id), content);
      addArtifact(tx, { id, session_id: session.id, producer, kind, path: path ?? null, metadata_json, text_id: id });
    });
    return { artifact_id: id };
  },
);

export function addArtifact(tx: Transaction, artifact: Omit<Artifact, 'created_at'>): void {
  tx.write(keys.artifact(artifact.id), { ...artifact, created_at: tx.now });
  tx.append(keys.artifacts(artifact.session_id), artifact.id);
  tx.emit({ type: 'artifact', session_id: artifact.session_id, artifact_id: artifact.id });
}

/** The artifact that holds a message too long to be shown whole. Made on first need, with no copy of the text. */
export function artifactOfMessage(
  engine: Engine,
  message: Pick<Message, 'id' | 'session_id' | 'from'>,
): Promise<string> {
  const id = message.id.replace(/^msg_/, 'art_');
  return engine.transact(async (tx) => {
    if (!(await tx.read(keys.artifact(id)))) {
      addArtifact(tx, {
        id,
        session_id: message.session_id,
        producer: message.from,
        kind: 'message',
        path: null,
        metadata_json: '{}',
        text_id: message.id,
      });
    }
    return id;
  });
}

export async function artifactOfReply(engine: Engine, jobId: string): Promise<string | undefined> {
  const job = await engine.store.require(keys.job(jobId));
  const { reply_id, session_id } = job;
  return reply_id && artifactOfMessage(engine, { id: reply_id, session_id, from: subagentFields(job).subagent_id });
}

/** The text that is being read in pages. Texts never change, and fetching one anew for each page takes quadratic time. */
let paged: { id: string; text: string; expiry: NodeJS.Timeout } | undefined;

async function contentOf(store: Store, id: string): Promise<string> {
  const text = paged?.id === id ? paged.text : await store.text(id);
  clearTimeout(paged?.expiry);
  const forget = () => {
    paged = undefined;
  };
  paged = { id, text, expiry: setTimeout(forget, PAGED_MS).unref() };
  return text;
}

export const getArtifact = operation(
  z.object({
    artifact_id: z.string(),
    offset: z.int().nonnegative().default(0).describe('The next_offset of the page before'),
  }),
  async ({ store }, _caller, { artifact_id, offset }) => {
    const artifact = await store.read(keys.artifact(artifact_id));
    if (!artifact)
      throw new SquadError(
        'artifact_not_found',
        `There is no artifact ${artifact_id}.`,
        'Use an artifact_id that a result gave you.',
      );
    const { id, session_id, producer, kind, path, metadata_json, created_at } = artifact;
    const content = await contentOf(store, artifact.text_id);
    return {
      artifact: {
        id,
        session_id,
        producer_peer_id: producer,
        kind,
        path,
        content: content.slice(offset),
        metadata_json,
        created_at: iso(created_at),
      },
      offset,
      total_chars: content.length,
    };
  },
);
