import { realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { listed } from '../../../adapters/text/text.ts';
import { isWithin, SquadError } from '../../base/index.ts';
import { type Engine, findSubagent, readWholeTimeline, type SubagentRef } from '../../core/index.ts';
import {
  type Caller,
  checksNotRun,
  type Subagent,
  scopes,
  standingChecksOf,
  type Worktree,
} from '../../model/index.ts';
import { keys } from '../../store/index.ts';

export type WorktreeOwner = Subagent & { worktree: Worktree };

/** Finds a subagent, and refuses unless it has a worktree on this host that has not been discarded. */
export async function findOwner(engine: Engine, caller: Caller, ref: SubagentRef): Promise<WorktreeOwner> {
  const { worktree, ...subagent } = await findSubagent(engine, caller, ref);
  const refusal = (cause: string, hint: string) =>
    new SquadError('validation_error', `"${subagent.alias}" ${cause}.`, hint);
  if (!worktree)
    throw refusal('has no worktree', `It works in ${subagent.cwd} itself, so its changes are there already.`);
  if (worktree.fate === 'discarded')
    throw refusal('was discarded', [...ifNotSaved(worktree), `To get its work back: ${wayBack(worktree)}`].join(' '));
  if (subagent.host !== engine.host) throw refusal(`lives on ${subagent.host}`, 'Run the command there.');
  return { ...subagent, worktree };
}

/** Returns the git command that recovers a worktree's work. Squad makes both names, so neither needs quotes. */
export function wayBack({ branch }: Pick<Worktree, 'branch'>): string {
  return `git branch restored-${branch.split('/').at(-1)} ${branch}`;
}

/** Closing a worktree tries a failed save once more, and the record does not show how that went. */
export function ifNotSaved({ path, save_error }: Worktree): string[] {
  return save_error ? [`If git still fails on its latest work, only ${path} has that, until it is pruned.`] : [];
}

/** Finds the subagent whose worktree holds this directory. */
export async function ownerOfDirectory({ store, home }: Engine, directory: string): Promise<WorktreeOwner | undefined> {
  const all = join(realpathSync(home.root), 'worktrees');
  if (!isWithin(directory, all)) return undefined;
  // A worktree's name ends as its subagent's id does.
  const ending = relative(all, directory).split(sep)[0]?.split('-').at(-1) ?? '';
  const ids = (await store.ids(keys.subagents(scopes.all))).filter((id) => ending && id.endsWith(ending));
  const candidates = await store.readAll(ids.map(keys.subagent));
  return candidates.find(
    (some): some is WorktreeOwner => some.worktree !== undefined && isWithin(directory, some.worktree.path),
  );
}

/** Returns a notice if a subagent's work is unfinished, or if its checks have not passed on the work as it is now. */
export async function shortfallOf({ store }: Engine, { id, latest_job_id, worktree }: Subagent): Promise<string[]> {
  const requests = (await readWholeTimeline(store, id)).filter(({ kind }) => kind === 'main_to_sub');
  const turns = await store.readAll(requests.flatMap(({ job_id }) => (job_id ? keys.turn(job_id) : [])));
  const latest = latest_job_id ? await store.read(keys.job(latest_job_id)) : undefined;
  // A sync that went well says nothing about the work.
  const job = latest?.kind === 'sync' && latest.state === 'completed' ? turns.at(-1) : latest;
  const { runs = [], outdated } = standingChecksOf({ worktree }, turns) ?? {};
  const quoted = (some: string[]) => listed(some.map((command) => `\`${command}\``));
  const lastChecked = turns.findLast(({ checks, started_at }) => started_at && checks?.commands.length);
  const skipped = lastChecked ? checksNotRun(lastChecked) : [];
  const neverRun = skipped.length > 0 ? [`Its checks have not run: ${quoted(skipped)}.`] : [];
  const isSavedSince = job?.kind === 'turn' && job.is_unsaved && !worktree?.save_error;
  if (job && job.state !== 'completed' && !isSavedSince)
    return [`Its last job did not succeed: ${job.error?.message ?? `it was ${job.state}.`}`, ...neverRun];
  if (neverRun.length > 0) return neverRun;
  const ran = quoted(runs.map(({ command }) => command));
  if (runs.some(({ result }) => result !== 'pass')) return [`Its checks failed, and have not run since: ${ran}.`];
  return outdated ? [`It has changed since its checks ran: ${ran}.`] : [];
}
