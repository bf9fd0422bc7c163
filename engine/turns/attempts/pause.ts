/** A pause records a usage limit. It keeps the attempts that it covers from starting, and leaves running ones alone. */

import type { LimitScope } from '../../../adapters/common/failure.ts';
import { digest, matchesGlob } from '../../base/index.ts';
import { cliOf, type Setup } from '../../config/index.ts';
import { move, type Transaction } from '../../core/index.ts';
import { type Job, longerPause, type Pause, scopes, subagentFields } from '../../model/index.ts';
import { keys, type RecordKey } from '../../store/index.ts';

/** Whose usage an attempt counts as: a CLI with its model, under the login that its environment selects. */
export interface Login {
  host: string;
  setup: Pick<Setup, 'cli' | 'definition' | 'model'>;
  env: Record<string, string>;
}

export interface StoredPause {
  key: RecordKey<Pause>;
  pause: Pause;
}

const SCOPES: LimitScope[] = ['account', 'provider', 'model'];

/**
 * Returns the key for a limit of this scope, which decides whom it covers. Models count by the name that was asked for:
 * a job that reaches the limited model by another name finds out in one request, and no job waits for nothing.
 */
function pauseKey({ host, setup, env }: Login, scope: LimitScope): RecordKey<Pause> {
  const { accountVariables = [] } = cliOf(setup);
  const account = Object.entries(env)
    .filter(([name]) => accountVariables.some((pattern) => matchesGlob(name, pattern)))
    .sort();
  const reach = [...account, ...(scope === 'account' ? [] : [limitedPart(setup.model, scope)])];
  return keys.pause(host, setup.cli, digest(JSON.stringify(reach), 12));
}

/** Names the provider or model that a limit covers. CLIs with several providers name their models `provider/model`. */
function limitedPart(model: string | undefined, scope: LimitScope): string | undefined {
  if (scope === 'account') return undefined;
  if (!model) return `default ${scope}`;
  return `${scope} ${scope === 'provider' ? model.split('/')[0] : model}`;
}

/** Returns the pause that ends last among those that cover this login now. */
export async function activePause(tx: Transaction, login: Login): Promise<StoredPause | undefined> {
  const candidates = [keys.pause(login.host, login.setup.cli), ...SCOPES.map((scope) => pauseKey(login, scope))];
  const stored = await Promise.all(candidates.map(async (key) => ({ key, pause: await tx.read(key) })));
  return stored
    .flatMap(({ key, pause }) => (pause && pause.until > tx.now ? [{ key, pause }] : []))
    .sort((a, b) => b.pause.until - a.pause.until)[0];
}

export async function startPause(
  tx: Transaction,
  login: Login,
  { scope = 'account', until, cause }: { scope?: LimitScope; until: number; cause: string },
): Promise<StoredPause> {
  const key = pauseKey(login, scope);
  const { cli, model } = login.setup;
  const pause = longerPause(await tx.read(key), { cli, only: limitedPart(model, scope), until, cause });
  tx.write(key, pause);
  return { key, pause };
}

/** Returns the key of the pause that a delayed job would be waiting for. */
export function pauseKeyOf(job: Job): RecordKey<Pause> {
  return job.pause_key ?? keys.pause(job.host, subagentFields(job).cli ?? job.kind);
}

/** Ends a delayed job's pause and resumes all jobs that wait for it, as after a switch of account or a top-up. */
export async function liftPause(tx: Transaction, delayed: Job): Promise<Job> {
  const key = pauseKeyOf(delayed);
  const wasPaused = ((await tx.read(key))?.until ?? 0) > tx.now;
  tx.write(key, undefined);
  const ids = wasPaused ? await tx.store.ids(keys.jobs(scopes.all, 'delayed')) : [delayed.id];
  for (const seen of await tx.store.readAll(ids.map(keys.job))) {
    if (pauseKeyOf(seen) !== key) continue;
    const job = await tx.require(keys.job(seen.id));
    if (job.state === 'delayed' && job.retry_at !== undefined) await move(tx, job, 'resume');
  }
  return tx.require(keys.job(delayed.id));
}
