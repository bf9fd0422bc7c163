/** The links that sign a browser in. Each is one file, named by the hash of its code, and using the link removes it. */

import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { digest, type Home, readOwnJson, writePrivateFile } from '../../engine/base/index.ts';
import { homeToken, storedToken } from './token.ts';

export const SIGN_IN_PATH = '/sign-in';
export const LINK_LASTS_MINUTES = 5;
const LINK_LASTS_MS = LINK_LASTS_MINUTES * 60_000;

interface Link {
  origin: string;
  /** The repository that the page begins with. */
  project?: string;
  expires_at: number;
}

const linksDirectory = (home: Home) => join(home.signInDirectory, 'links');
/** The token is hashed with the code, so that a new token makes every link worthless. */
const fileOf = (home: Home, token: string, code: string) => join(linksDirectory(home), digest(`${token} ${code}`));

/** Makes a link that signs one browser in to this home's server at `origin`. */
export function signInLink(home: Home, origin: string, project?: string): string {
  removeExpired(linksDirectory(home));
  const code = randomBytes(24).toString('base64url');
  const link: Link = { origin, project, expires_at: Date.now() + LINK_LASTS_MS };
  writePrivateFile(fileOf(home, homeToken(home), code), JSON.stringify(link));
  return `${origin}${SIGN_IN_PATH}?code=${code}`;
}

/** Uses a link up. Gives nothing if the code is wrong, used or too old. */
export function redeemLink(home: Home, code: string): Link | undefined {
  const file = fileOf(home, storedToken(home), code);
  const link = readOwnJson<Link>(file);
  if (!link) return undefined;
  try {
    // Of several servers that have read the file, only one can remove it.
    unlinkSync(file);
  } catch {
    return undefined;
  }
  return link.expires_at > Date.now() ? link : undefined;
}

export function revokeLinks(home: Home): void {
  rmSync(linksDirectory(home), { recursive: true, force: true });
}

function removeExpired(directory: string): void {
  for (const name of existsSync(directory) ? readdirSync(directory) : []) {
    const madeAt = statSync(join(directory, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - madeAt > LINK_LASTS_MS) rmSync(join(directory, name), { force: true });
  }
}
