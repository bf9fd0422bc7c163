/** What a browser does to sign in, without a browser. */

import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Home } from '../../engine/base/home.ts';
import { ask } from '../stack/http.js';
import { makeScratch } from '../support/scratch.js';

export const INDEX = '<!doctype html><title>Squad</title>';
export const SCRIPT = 'console.log("the dashboard");';

/** A home with no stack. `atEnd` is the hook that removes it. */
export function scratchHome(atEnd) {
  const scratch = makeScratch();
  atEnd(() => rmSync(scratch.root, { recursive: true, force: true }));
  return new Home(join(scratch.home, '.squad'));
}

/** A small stand-in for the built pages. */
export function makePages(directory) {
  mkdirSync(join(directory, 'assets'), { recursive: true });
  writeFileSync(join(directory, 'index.html'), INDEX);
  writeFileSync(join(directory, 'assets/app-HASH.js'), SCRIPT);
  writeFileSync(join(directory, 'assets/app-HASH.js.gz'), gzipSync(SCRIPT));
  return directory;
}

/** Follows a link. `headers` are those that the page then sends with each request. */
export async function signIn(link, headers) {
  const answer = await ask(link, { headers });
  const setCookie = answer.headers['set-cookie']?.[0];
  const cookie = setCookie?.split(';')[0];
  const fragment = Object.fromEntries(new URLSearchParams(answer.headers.location?.split('#')[1]));
  const { key } = fragment;
  return { answer, setCookie, cookie, key, fragment, headers: { cookie, 'squad-browser-key': key } };
}
