/**
 * A spare is a keeper with its CLI started, for a subagent that nobody has asked for yet. The next request that is like
 * it in every way takes its id. It is offered by a file on its host, so nothing of an environment reaches Redis.
 */

import { existsSync, mkdirSync, readdirSync, unlinkSync, writeFileSync } from 'node:fs';
import { digest, type Home } from '../../base/index.ts';
import { fingerprintOfKept, type KeptEnvironment } from '../../config/index.ts';
import type { Subagent } from '../../model/index.ts';
import { stampsOfStartupFiles } from './startup-files.ts';

export interface Spare {
  spareKey: string;
  id: string;
}

/** Hashes what a spare must match. A worktree (always a new directory) and the mock (quick to start) get no key. */
export function spareKeyOf(subagent: Subagent, env: KeptEnvironment, roleText = ''): string | undefined {
  const { cwd, setup, role, max_depth, worktree, task } = subagent;
  if (worktree || task || setup.cli === 'mock' || setup.definition.protocol === 'pty') return undefined;
  const stamps = stampsOfStartupFiles(cwd, env.shared);
  return digest(JSON.stringify([cwd, fingerprintOfKept(env), setup, role, roleText, max_depth > 0, stamps]), 32);
}

export function listSpares(home: Home): Spare[] {
  const names = existsSync(home.path('spares')) ? readdirSync(home.path('spares')) : [];
  return names.map((name) => name.split('.')).map(([spareKey = '', id = '']) => ({ spareKey, id }));
}

export function offerSpare(home: Home, { spareKey, id }: Spare): void {
  mkdirSync(home.path('spares'), { recursive: true, mode: 0o700 });
  writeFileSync(home.path('spares', `${spareKey}.${id}`), '', { mode: 0o600 });
}

/** Claims a spare by deleting its file. Returns true for the one caller that gets it. */
export function claimSpare(home: Home, { spareKey, id }: Spare): boolean {
  try {
    unlinkSync(home.path('spares', `${spareKey}.${id}`));
    return true;
  } catch {
    return false;
  }
}

/** Claims a waiting spare with this key, if there is one. The new subagent then takes its id. */
export function takeSpare(home: Home, spareKey: string | undefined): Spare | undefined {
  return listSpares(home).find((spare) => spare.spareKey === spareKey && claimSpare(home, spare));
}
