import type { ErrorCode } from '../../base/index.ts';
import { readWholeTimeline } from '../../core/index.ts';
import { fitTogether, type JobImage, type Subagent, type TurnJob } from '../../model/index.ts';
import { keys, type Store } from '../../store/index.ts';

/** Errors that an image may have caused. Such a job's images are left out, lest they break each new conversation. */
const REFUSALS: (ErrorCode | undefined)[] = ['cli_failed', 'input_too_large'];

export interface EarlierImages {
  /** The images to send, oldest first. They fit in one prompt together with the present job's own. */
  kept: JobImage[];
  leftOut: JobImage[];
}

/** Collects the images of a subagent's earlier requests, for a conversation that has not seen them. */
export async function earlierImages(store: Store, subagent: Subagent, present: TurnJob): Promise<EarlierImages> {
  const timeline = await readWholeTimeline(store, subagent.id);
  const ended = new Set(timeline.flatMap(({ job_id }) => (job_id && !subagent.mailbox.includes(job_id) ? job_id : [])));
  const jobs = await store.readAll([...ended].map(keys.turn));
  return pickImages(
    jobs.filter(({ kind, started_at }) => kind === 'turn' && started_at !== undefined),
    present.images ?? [],
  );
}

/** Picks the images that fit beside `own`: the first request's, then the newest. `jobs` must be oldest first. */
export function pickImages(jobs: Pick<TurnJob, 'images' | 'error'>[], own: JobImage[]): EarlierImages {
  const imagesOf = (some: typeof jobs) => {
    const byDigest = new Map(some.flatMap(({ images = [] }) => images.map((image) => [image.digest, image] as const)));
    for (const { digest } of own) byDigest.delete(digest);
    return [...byDigest.values()];
  };
  // A CLI that has turned out to take no images gets none from before that.
  const usable = jobs
    .slice(jobs.findLastIndex(({ error }) => error?.code === 'images_unsupported') + 1)
    .filter(({ error }) => !REFUSALS.includes(error?.code));
  const chosen: JobImage[] = [];
  for (const image of imagesOf([...usable.slice(0, 1), ...usable.slice(1).reverse()]))
    if (fitTogether([...own, ...chosen, image])) chosen.push(image);
  const isChosen = ({ digest }: JobImage) => chosen.some((image) => image.digest === digest);
  const all = imagesOf(jobs);
  return { kept: all.filter(isChosen), leftOut: all.filter((image) => !isChosen(image)) };
}
