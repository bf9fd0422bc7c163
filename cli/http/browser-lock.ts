import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { CLIENT_HEADERS } from '../../client/request.ts';
import { digest, type Home } from '../../engine/base/index.ts';
import { browserName } from './browser-name.ts';
import { addBrowser, BROWSER_LASTS_MS, type Browser, findBrowser, markBrowserSeen, signOut } from './signed-in.ts';
import { sameSecret } from './token.ts';

const MARK_SEEN_EVERY_MS = 60_000;
const CHECK_OPEN_REQUEST_MS = 1000;

/**
 * Tells which signed-in browser a request comes from. A browser has two secrets. Its cookie is hidden from scripts, but
 * goes to every port of the host, and so to any other server on localhost. Its key is in the page's localStorage, which
 * no other port can read. Only both together open the API.
 */
export class BrowserLock {
  /** Two homes on one host must not overwrite each other's cookies. */
  private readonly cookieName: string;

  constructor(readonly home: Home) {
    this.cookieName = `squad_browser_${digest(home.root, 8)}`;
  }

  /** Signs the request's browser in, in place of what it was signed in as before. Gives its key. */
  signIn(c: Context, secure: boolean): string {
    const earlier = this.ofCookie(c);
    const { cookie, key } = addBrowser(this.home, browserName(c.req.header('user-agent')), secure);
    if (earlier) signOut(this.home, earlier.id);
    this.giveCookie(c, cookie, secure);
    return key;
  }

  /** The browser whose cookie the request has. That does not show that the request comes from it. */
  ofCookie(c: Context): Browser | undefined {
    const cookie = getCookie(c, this.cookieName) ?? '';
    const browser = findBrowser(this.home, cookie.split('.')[0] ?? '');
    return browser && sameSecret(digest(cookie), browser.cookie_hash) ? browser : undefined;
  }

  sendsKey(c: Context): boolean {
    return c.req.header(CLIENT_HEADERS.browserKey) !== undefined;
  }

  /** Whether the request has both secrets. If so it counts as a use, and lasts only while the browser is signed in. */
  admit(c: Context): boolean {
    const key = c.req.header(CLIENT_HEADERS.browserKey);
    const browser = key ? this.ofCookie(c) : undefined;
    if (!key || !browser || !sameSecret(digest(key), browser.key_hash)) return false;
    if (Date.now() - browser.last_seen_at >= MARK_SEEN_EVERY_MS) {
      markBrowserSeen(this.home, browser.id);
      this.giveCookie(c, getCookie(c, this.cookieName) ?? '', browser.secure);
    }
    this.endAtSignOut(c.env, browser.id);
    return true;
  }

  /** An event stream or a wait stays open for long, and the sign-out may come from another process. */
  private endAtSignOut({ outgoing }: HttpBindings, id: string): void {
    if (outgoing.destroyed) return;
    const timer = setInterval(() => findBrowser(this.home, id) || outgoing.destroy(), CHECK_OPEN_REQUEST_MS).unref();
    outgoing.once('close', () => clearInterval(timer));
  }

  private giveCookie(c: Context, value: string, secure: boolean): void {
    const maxAge = BROWSER_LASTS_MS / 1000;
    setCookie(c, this.cookieName, value, { path: '/', httpOnly: true, sameSite: 'Lax', secure, maxAge });
  }
}
