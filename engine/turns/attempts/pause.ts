/** Usage limits. A pause keeps the attempts that it covers from starting, and leaves running ones alone. */
import type { LimitScope } from '../../../adapters/common/failure.ts';
import type { Moment } from '../../base/clock.ts';
import { digest } from '../../base/home.ts';
import { matchesGlob } from '../../base/input/glob.ts';
import type { Job } from '../../model/job.ts';
import { cliOf, type Setup } from '../../model/subagent.ts';
import { keys, type RecordKey } from '../../store/keys.ts';
import type { Transaction } from '../../store/transaction.ts';

/** A usage limit that one host has met. */
export interface Pause {
  cli: string;
  /** The provider or model that is limited, in words. Absent where it is the whole account. */
  only?: string;
  until: number;
  cause: string;
}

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
 * Where a limit of this scope is stored, which decides whom it covers. Models count by the name that was asked for: a
 * job that reaches the limited model by another name finds that out in one request, and no job waits for nothing.
 */
export function pauseKey({ host, setup, env }: Login, scope: LimitScope): RecordKey<Pause> {
  const { accountVariables = [] } = cliOf(setup);
  const account = Object.entries(env)
    .filter(([name]) => accountVariables.some((pattern) => matchesGlob(name, pattern)))
    .sort();
  const reach = [...account, ...(scope === 'account' ? [] : [limitedPart(setup.model, scope)])];
  return keys.pause(host, setup.cli, digest(JSON.stringify(reach), 12));
}

/** CLIs with several providers name their models `provider/model`. */
function limitedPart(model: string | undefined, scope: LimitScope): string | undefined {
  if (scope === 'account') return undefined;
  if (!model) return `default ${scope}`;
  return `${scope} ${scope === 'provider' ? model.split('/')[0] : model}`;
}

/** Of the pauses that cover this login now, the one that ends last. */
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

/** A job that was already running may report the same limit with an earlier end. That never shortens the pause. */
export function longerPause(stored: Pause | undefined, reported: Pause): Pause {
  return stored && stored.until >= reported.until ? stored : reported;
}

/** The key of the pause that a delayed job would be waiting for. */
export function pauseKeyOf({ pause_key, host, cli }: Job): RecordKey<Pause> {
  return pause_key ?? keys.pause(host, cli);
}

/** For someone who has switched account or topped up: all jobs that wait for this one's pause are tried now. */
export async function liftPause(tx: Transaction, delayed: Job): Promise<Job> {
  const key = pauseKeyOf(delayed);
  const wasPaused = ((await tx.read(key))?.until ?? 0) > tx.now;
  tx.write(key, undefined);
  for (const other of wasPaused ? await tx.store.redis.smembers(keys.unsettled(delayed.host)) : [delayed.id]) {
    const seen = await tx.store.read(keys.job(other));
    if (seen?.state !== 'delayed' || pauseKeyOf(seen) !== key) continue;
    const job = await tx.require(keys.job(other));
    if (job.retry_at !== undefined) job.retry_at = tx.now;
    tx.rescheduled.add(other);
  }
  return tx.require(keys.job(delayed.id));
}

/** A little after a pause's end, so that the jobs which waited do not all return in one instant. */
export function staggered(until: number, moment: Moment): number {
  return Math.round(until + moment.random() * Math.min(5000, (until - moment.now) / 10));
}

export function pauseReason({ cli, only, cause }: Pause): string {
  return `${cli}${only ? `'s ${only}` : ''} is at its usage limit: ${cause}`;
}
