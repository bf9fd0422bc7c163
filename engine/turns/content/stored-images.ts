/** Stores the bytes of images. A session keeps each image once, for as long as one of its subagents holds it. */

import type { Image } from '../../../adapters/common/adapter.ts';
import type { Transaction } from '../../core/index.ts';
import type { Job, JobImage, RequestImage, Subagent, TurnJob } from '../../model/index.ts';
import { keys, present, type Store } from '../../store/index.ts';

/** Stores a request's images, and returns their descriptions for the job's record. */
export async function storeImages(tx: Transaction, subagent: Subagent, images: RequestImage[]): Promise<JobImage[]> {
  const { id, session_id } = subagent;
  for (const { digest, base64 } of images) {
    const holders = (await tx.read(keys.imageHolders(session_id, digest))) ?? [];
    if (base64 && holders.length === 0) tx.set(keys.image(session_id, digest), base64);
    tx.write(keys.imageHolders(session_id, digest), [...new Set([...holders, id])]);
  }
  return images.map(({ digest, name, media_type, bytes }) => ({ digest, name, media_type, bytes }));
}

export function loadImages(store: Store, { session_id }: Job, images: JobImage[] = []): Promise<Image[]> {
  return Promise.all(
    images.map(async ({ digest, media_type }) => {
      const key = keys.image(session_id, digest);
      return { mediaType: media_type, base64: present(key, await store.plain(key)) };
    }),
  );
}

/** Releases a job's images when it is pruned with its subagent, and deletes those that no other subagent holds. */
export async function releaseImages(tx: Transaction, { session_id, subagent_id, images = [] }: TurnJob): Promise<void> {
  for (const { digest } of images) {
    const others = (await tx.read(keys.imageHolders(session_id, digest)))?.filter((id) => id !== subagent_id) ?? [];
    tx.write(keys.imageHolders(session_id, digest), others.length > 0 ? others : undefined);
    if (others.length === 0) tx.delete(keys.image(session_id, digest));
  }
}
