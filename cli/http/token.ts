/** The API token, and the weaker passes made from it that open only the read-only board. */

import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createPrivateFile, digest, type Home, writePrivateFile } from '../../engine/base/index.ts';

/** Reads `$SQUAD_HOME/token`, which is made on first need. */
export function homeToken(home: Home): string {
  const file = home.path('token');
  const fresh = `${randomBytes(32).toString('hex')}\n`;
  if (!existsSync(file)) createPrivateFile(file, fresh);
  else if (!storedToken(home)) writePrivateFile(file, fresh);
  else chmodSync(file, 0o600);
  return storedToken(home);
}

/** The token as it is on the disk now. It is empty if there is none. */
export function storedToken(home: Home): string {
  const file = home.path('token');
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
}

export function sameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(digest(given)), Buffer.from(digest(expected)));
}

/**
 * A link lands in a browser's history, and a cookie is sent to every port of its host. So neither holds the token,
 * with which one can run code.
 */
export function boardPass(token: string, lastsMs: number): string {
  return signed(token, String(Date.now() + lastsMs));
}

export function isBoardPass(token: string, pass = ''): boolean {
  const [expiry = ''] = pass.split('.');
  return Number(expiry) > Date.now() && sameSecret(pass, signed(token, expiry));
}

export function boardLink(origin: string, token: string | undefined, lastsMs: number): string {
  return `${origin}/queues${token ? `?pass=${boardPass(token, lastsMs)}` : ''}`;
}

function signed(token: string, expiry: string): string {
  return `${expiry}.${createHmac('sha256', token).update(`board ${expiry}`).digest('base64url')}`;
}
