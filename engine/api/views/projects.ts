/** Which repository a record belongs to, for lists that cover them all. */

import { repositoryOf } from '../../base/index.ts';
import type { Choice, Job, Subagent } from '../../model/index.ts';
import { scopes } from '../../model/index.ts';
import type { Store } from '../../store/index.ts';
import { keys } from '../../store/index.ts';

export function projectOfSubagent({ worktree, cwd }: Subagent): string {
  return repositoryOf(worktree?.source ?? cwd);
}

/** Gives a function that finds the project of a job or a choice. It reads one record for each project that it meets. */
export function projectFinder(store: Store) {
  const known = new Map<string, Promise<string>>();
  const find = async (record: Job | Choice): Promise<string> => {
    if ('cwd' in record) return repositoryOf(record.cwd);
    const id = 'subagent_id' in record ? record.subagent_id : record.asker?.subagent_id;
    const subagent = id && (await store.read(keys.subagent(id)));
    if (subagent) return projectOfSubagent(subagent);
    return repositoryOf((await store.read(keys.session(record.session_id)))?.cwd ?? '/');
  };
  return (record: Job | Choice): Promise<string> => {
    const place = record.scopes.filter((scope) => scope !== scopes.session(record.session_id)).join();
    const found = known.get(place) ?? find(record);
    known.set(place, found);
    return found;
  };
}
