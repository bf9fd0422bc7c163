/**
 * The browsers that are signed in to a home. Each is one file with the hashes of its two secrets, and is read at every
 * request, so removing the file signs it out at once. The file's time of change is when the browser was last seen:
 * setting that, unlike writing the file again, cannot bring back a browser that was signed out a moment before.
 */

import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { digest, type Home, iso, writePrivateFile } from '../../engine/base/index.ts';
import { storedToken } from './token.ts';

/** How long a browser stays signed in without being used. */
export const BROWSER_LASTS_MS = 30 * 24 * 3600_000;
const ID = /^br_[0-9a-f]{12}$/;

interface BrowserRecord {
  name: string;
  signed_in_at: number;
  cookie_hash: string;
  key_hash: string;
  /** Tells whether the home's token is still the one under which it signed in. */
  token_hash: string;
  /** Whether it came by https, so that its cookie must never travel without. */
  secure: boolean;
}

export interface Browser extends BrowserRecord {
  id: string;
  last_seen_at: number;
}

const browsersDirectory = (home: Home) => join(home.signInDirectory, 'browsers');
const fileOf = (home: Home, id: string) => join(browsersDirectory(home), id);
const tokenHash = (home: Home) => digest(`browser ${storedToken(home)}`);
const newSecret = () => randomBytes(32).toString('base64url');

/** Gives the two secrets, which are stored nowhere. The cookie begins with the browser's id. */
export function addBrowser(home: Home, name: string, secure: boolean): { cookie: string; key: string } {
  for (const id of storedIds(home)) if (!findBrowser(home, id)) signOut(home, id);
  const id = `br_${randomBytes(6).toString('hex')}`;
  const [cookie, key] = [`${id}.${newSecret()}`, newSecret()];
  const record: BrowserRecord = {
    name,
    signed_in_at: Date.now(),
    cookie_hash: digest(cookie),
    key_hash: digest(key),
    token_hash: tokenHash(home),
    secure,
  };
  writePrivateFile(fileOf(home, id), JSON.stringify(record));
  return { cookie, key };
}

/** The browser with this id, if it is still signed in. */
export function findBrowser(home: Home, id: string): Browser | undefined {
  if (!ID.test(id)) return undefined;
  try {
    const record = JSON.parse(readFileSync(fileOf(home, id), 'utf8')) as BrowserRecord;
    const last_seen_at = Math.max(record.signed_in_at, Math.round(statSync(fileOf(home, id)).mtimeMs));
    const isValid = record.token_hash === tokenHash(home) && Date.now() - last_seen_at < BROWSER_LASTS_MS;
    return isValid ? { ...record, id, last_seen_at } : undefined;
  } catch {
    // A file that is gone or damaged lets nobody in.
    return undefined;
  }
}

/** The browsers as a person is shown them, the one seen last first. */
export function listBrowsers(home: Home) {
  return storedIds(home)
    .flatMap((id) => findBrowser(home, id) ?? [])
    .sort((a, b) => b.last_seen_at - a.last_seen_at)
    .map(({ id, name, signed_in_at, last_seen_at }) => ({
      id,
      name,
      signed_in_at: iso(signed_in_at),
      last_seen_at: iso(last_seen_at),
    }));
}

export function markBrowserSeen(home: Home, id: string): void {
  const now = new Date();
  try {
    utimesSync(fileOf(home, id), now, now);
  } catch {
    // It was signed out meanwhile.
  }
}

/** Does nothing for a browser that is not signed in. */
export function signOut(home: Home, id: string): void {
  if (ID.test(id)) rmSync(fileOf(home, id), { force: true });
}

function storedIds(home: Home): string[] {
  return existsSync(browsersDirectory(home)) ? readdirSync(browsersDirectory(home)) : [];
}
