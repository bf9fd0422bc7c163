import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Launch } from './adapter.ts';

/** Saves a private file to hand to the CLI, since a command line is bounded and every user can read it. Gives its path. */
export function saveStateFile({ stateDir }: Launch, name: string, content: string): string {
  const file = join(stateDir, name);
  writeFileSync(file, content, { mode: 0o600 });
  return file;
}
