import type { Artifact, Message } from '../model/index.ts';
import { keys, type Store } from '../store/index.ts';
import type { Engine, Transaction } from './engine.ts';

const PAGED_MS = 60_000;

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

/** Caches the text that is being read in pages. Texts never change, and a fetch for each page takes quadratic time. */
let paged: { id: string; text: string; expiry: NodeJS.Timeout } | undefined;

export async function contentOf(store: Store, id: string): Promise<string> {
  const text = paged?.id === id ? paged.text : await store.text(id);
  clearTimeout(paged?.expiry);
  const forget = () => {
    paged = undefined;
  };
  paged = { id, text, expiry: setTimeout(forget, PAGED_MS).unref() };
  return text;
}
