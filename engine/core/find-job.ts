import type { Caller } from '../model/caller.ts';
import { foundJob, type Job } from '../model/job.ts';
import { keys } from '../store/keys.ts';
import type { Engine } from './engine.ts';
import { wholeJobId } from './prefixes.ts';

/** By its id, or by the start of that. */
export async function findJob(engine: Engine, caller: Caller, word: string): Promise<Job> {
  return foundJob(word, await engine.store.read(keys.job(await wholeJobId(engine, caller, word))));
}
