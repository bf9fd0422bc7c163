import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Place } from '../common/adapter.ts';
import { scanJsonLines } from '../process/scan-file.ts';

/** The ids of the user messages that Claude has on disk for a session. Undefined if they cannot be read. */
export async function savedMessageIds({ env, cwd }: Place, sessionId: string): Promise<Set<string> | undefined> {
  const projects = resolve(cwd, env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), '.claude'), 'projects');
  const ids = new Set<string>();
  try {
    // A project's folder is named after the directory of the first turn, by a rule of Claude's own.
    const files = (await readdir(projects)).map((project) => join(projects, project, `${sessionId}.jsonl`));
    for (const file of files.filter(existsSync)) {
      await scanJsonLines<{ type: string; uuid: string }>(file, /"type":"user"/, ({ type, uuid }) => {
        if (type === 'user') ids.add(uuid);
      });
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') return undefined;
  }
  return ids;
}
