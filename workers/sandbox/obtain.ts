/** Fetches bubblewrap on a Linux machine that lacks it. macOS comes with its sandbox. */

import { mkdirSync, statSync } from 'node:fs';
import type { Environment, Home } from '../../engine/base/index.ts';
import { BUBBLEWRAP, fetchProgram } from '../tools/fetch.ts';
import { sandboxDirectory, sandboxProgram } from './system.ts';

/** A machine that is offline, or has no package manager that Squad can use, is not kept waiting at every start. */
const RETRY_AFTER_MS = 86_400_000;

/** It never fails: without a sandbox, subagents ask before each command, and `squad doctor` says why. */
export async function obtainSandbox(home: Home, env: Environment, notify: (line: string) => void): Promise<void> {
  if (process.platform !== 'linux' || sandboxProgram(home, env)) return;
  const directory = sandboxDirectory(home);
  const triedAt = statSync(directory, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - triedAt < RETRY_AFTER_MS) return;
  const { program, failures } = await fetchProgram(BUBBLEWRAP, directory, env, notify);
  if (program) return;
  // The empty folder's time says when this was tried.
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  if (failures.length > 0) notify(`Fetching bubblewrap failed (${failures.join('; ')}). See \`squad doctor\`.`);
}
