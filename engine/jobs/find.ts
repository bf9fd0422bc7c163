import type { Caller } from '../caller.ts';
import type { Engine } from '../engine.ts';
import { wholeJobId } from '../prefixes.ts';
import { keys } from '../store/keys.ts';
import { found, type Job } from './job.ts';

/** By its id, or by the start of that. */
export async function findJob(engine: Engine, caller: Caller, word: string): Promise<Job> {
  return found(word, await engine.store.read(keys.job(await wholeJobId(engine, caller, word))));
}
