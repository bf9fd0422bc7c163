/** Which repository a record belongs to, for lists that cover them all. */

import { realpathSync } from 'node:fs';
import { repositoryOf } from '../../base/index.ts';
import type { Engine } from '../../core/index.ts';
import type { Choice, Job, Subagent } from '../../model/index.ts';
import { scopes } from '../../model/index.ts';
import { keys } from '../../store/index.ts';

type Placed = Job | Choice | Subagent;

/** What works in one of Squad's own worktrees, as a reviewer does, belongs to the project of its session. */
export async function projectOf(engine: Engine, record: Placed): Promise<string> {
  const own = await directoryOf(engine, record);
  if (own && !own.startsWith(`${realpathSync(engine.home.root)}/worktrees/`)) return repositoryOf(own);
  return repositoryOf((await engine.store.read(keys.session(record.session_id)))?.cwd ?? '/');
}

async function directoryOf(engine: Engine, record: Placed): Promise<string | undefined> {
  if ('cwd' in record) return ('worktree' in record && record.worktree?.source) || record.cwd;
  const id = 'subagent_id' in record ? record.subagent_id : record.asker?.subagent_id;
  const subagent = id ? await engine.store.read(keys.subagent(id)) : undefined;
  return subagent && directoryOf(engine, subagent);
}

/** `projectOf` for many records. Those that are listed under one repository alone share one look-up. */
export function projectFinder(engine: Engine) {
  const known = new Map<string, Promise<string>>();
  return (record: Job | Choice): Promise<string> => {
    const listings = record.scopes.filter((scope) => scope !== scopes.all && scope !== record.session_id);
    const isHere = !('host' in record) || record.host === engine.host;
    const key = listings.length === 1 && isHere ? listings.join() : record.id;
    const found = known.get(key) ?? projectOf(engine, record);
    known.set(key, found);
    return found;
  };
}
