/** The user's word that one project file, as it is now, may name commands and widen permissions and limits. */

import { existsSync, rmSync } from 'node:fs';
import { digest, type Home, readOwnJson, writePrivateFile } from '../../base/index.ts';

export interface TrustedFile {
  path: string;
  digest: string;
}

/** One record per file, so that two `squad trust` at once cannot lose each other's. */
function recordPath(home: Home, file: string): string {
  return home.path('trust', `${digest(file, 32)}.json`);
}

export function trustOf(home: Home, file: TrustedFile): 'trusted' | 'changed' | 'untrusted' {
  const record = readOwnJson<TrustedFile>(recordPath(home, file.path));
  if (!record) return 'untrusted';
  return record.digest === file.digest ? 'trusted' : 'changed';
}

export function recordTrust(home: Home, { path, digest }: TrustedFile): void {
  home.create();
  writePrivateFile(recordPath(home, path), JSON.stringify({ path, digest }));
}

/** False if it had none. */
export function forgetTrust(home: Home, path: string): boolean {
  if (!existsSync(recordPath(home, path))) return false;
  rmSync(recordPath(home, path), { force: true });
  return true;
}
