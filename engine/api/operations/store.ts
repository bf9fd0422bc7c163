/** The operations on the store as a whole. */

import { isAbsolute, resolve } from 'node:path';
import { z } from 'zod';
import { keepsZero, SquadError, shortText, shown } from '../../base/index.ts';
import { loadHomeConfig } from '../../config/index.ts';
import type { Caller } from '../../model/index.ts';
import { exportToFile, importFromFile, pruneBefore } from '../../upkeep/index.ts';
import { coordinatorOnly, noSubagent } from '../definition/access.ts';
import { operation } from '../definition/operation.ts';
import { texts } from '../views/shapes.ts';

const file = shortText.describe('A path on this host');

export const prune = operation({
  summary: 'Remove what is old and over',
  route: 'POST /v1/store/prune',
  effect: 'acts',
  access: noSubagent('prune'),
  input: z.object({ older_than_ms: keepsZero(z.int().nonnegative()).optional(), dry_run: z.boolean().default(false) }),
  output: z.object({
    dry_run: z.boolean(),
    sessions: z.int(),
    subagents: z.int(),
    jobs: z.int(),
    plans: z.int(),
    kept: z.array(z.object({ name: z.string(), reason: z.string() })).describe('What is old enough, and why it stays'),
  }),
  run: async (engine, caller, { older_than_ms, dry_run }) => {
    const { retention } = loadHomeConfig(engine.home, caller.env);
    const age = older_than_ms ?? (retention || Number.POSITIVE_INFINITY);
    return { dry_run, ...(await pruneBefore(engine, Date.now() - age, dry_run)) };
  },
});

export const exportStore = operation({
  summary: 'Write the whole store to a file',
  route: 'POST /v1/store/export',
  effect: 'acts',
  access: coordinatorOnly(() => 'export the store'),
  input: z.object({
    file,
    is_move: z.boolean().default(false).describe('Squad is stopped, so the unfinished jobs may go on after an import'),
  }),
  output: z.object({
    file: z.string(),
    unfinished_jobs: z.int(),
    is_backup: z.boolean().describe('After an import, its unfinished jobs wait for a retry'),
  }),
  run: async (engine, caller, { file, is_move }) => ({
    file,
    ...(await exportToFile(engine, pathOf(caller, file), is_move)),
  }),
});

export const importStore = operation({
  summary: 'Add an export to the store',
  route: 'POST /v1/store/import',
  effect: 'acts',
  access: coordinatorOnly(() => 'import into the store'),
  input: z.object({ file }),
  output: z.object({
    sessions: z.int(),
    jobs: z.int(),
    plans: z.int(),
    unfinished_jobs: z.int(),
    waiting_for_retry: texts,
    paused_schedules: texts,
  }),
  run: (engine, caller, { file }) => importFromFile(engine, pathOf(caller, file)),
});

function pathOf({ cwd, hasNoDirectory }: Caller, file: string): string {
  if (isAbsolute(file) || !hasNoDirectory) return resolve(cwd, file);
  throw new SquadError('validation_error', `The path ${shown(file)} is relative.`, 'Give it as an absolute path.');
}
