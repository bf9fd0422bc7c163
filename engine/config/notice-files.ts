/** Notices as files, for hooks that must work without Redis. Loads no library, since one runs on every tool call. */

import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { digest, type Home } from '../base/index.ts';

/** The part of a stored notice that a hook reads. */
interface NoticeInFile {
  id: string;
  job_id?: string;
  text: string;
}

const CLAIM_KEPT_MS = 7 * 86_400_000;
const SWEEP_EVERY_MS = 3_600_000;

/** Holds the `Notice`s that a main agent has not had in a tool's result, as a JSON array. */
export function mirrorFile(home: Home, agentId: string): string {
  return home.path('notices', `${digest(agentId, 32)}.json`);
}

/** The id that the shim gives a Claude Code session as a main agent. */
export function claudeAgentId(sessionId: string): string {
  return `claude-code ${sessionId}`;
}

/** Oldest first. */
export function untoldNotices(home: Home, agentId: string): NoticeInFile[] {
  try {
    const notices: NoticeInFile[] = JSON.parse(readFileSync(mirrorFile(home, agentId), 'utf8'));
    return notices.filter(({ id }) => !existsSync(home.path('notices', 'told', id)));
  } catch {
    return [];
  }
}

/** True for the first to ask, so that a hook and a tool's result never both tell the same. */
export function claimNotice(home: Home, noticeId: string): boolean {
  try {
    mkdirSync(home.path('notices', 'told'), { recursive: true, mode: 0o700 });
    closeSync(openSync(home.path('notices', 'told', noticeId), 'wx', 0o600));
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'EEXIST';
  }
}

let sweptAt = 0;

export function sweepClaims(home: Home): void {
  const directory = home.path('notices', 'told');
  if (Date.now() - sweptAt < SWEEP_EVERY_MS || !existsSync(directory)) return;
  sweptAt = Date.now();
  for (const file of readdirSync(directory).map((name) => join(directory, name))) {
    if ((statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < sweptAt - CLAIM_KEPT_MS)
      rmSync(file, { force: true });
  }
}
