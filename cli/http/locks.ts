/** What every request passes before it reaches a route. */
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import type { Context, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import type { ErrorKind } from '../../client/index.ts';
import { digest } from '../../engine/base/index.ts';
import type { BrowserLock } from './browser-lock.ts';
import { boardPass, isBoardPass, sameSecret } from './token.ts';

export const BOARD_PATH = '/queues';
const SIGNED_IN_SECONDS = 30 * 24 * 3600;

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host) || (isIP(host) === 4 && host.startsWith('127.'));
}

export function refuse(c: Context, status: 401 | 403 | 404 | 405 | 413, code: string, message: string, hint: string) {
  const kind: ErrorKind = status === 404 ? 'not_found' : status === 413 ? 'invalid' : 'forbidden';
  return c.json({ error: { code, kind, message, hint } }, status);
}

/** Keeps web pages out: one that points its own name at this machine by Host, any other by Origin. `publicUrl` counts as ours. */
export function sameSiteOnly(boundTo: string, publicUrl?: string): MiddlewareHandler {
  const outside = publicUrl === undefined ? undefined : new URL(publicUrl);
  const names = [boundTo, hostname()].map((name) => name.toLowerCase());
  const isOurs = (name: string) =>
    isLoopback(name) || (!isLoopback(boundTo) && (names.includes(name) || isIP(name.replace(/^\[|\]$/g, '')) !== 0));
  return async (c, next) => {
    const host = c.req.header('host')?.toLowerCase() ?? '';
    if (host !== outside?.host && !isOurs(host.replace(/:\d+$/, ''))) {
      return refuse(c, 403, 'forbidden', 'The Host header does not name this server.', 'Use its own address.');
    }
    const origin = c.req.header('origin');
    const ownOrigin = host === outside?.host ? outside.origin : `http://${host}`;
    if (origin !== undefined && origin !== ownOrigin && origin !== outside?.origin) {
      return refuse(c, 403, 'forbidden', 'Requests from other web pages are refused.', 'Send no Origin header.');
    }
    await next();
  };
}

/** For the routes that give data or act. A page's image or link sends no Origin, but the browser marks where it is from. */
export const notFromOtherSites: MiddlewareHandler = async (c, next) => {
  if (!c.req.header('sec-fetch-site')?.endsWith('-site')) return next();
  return refuse(c, 403, 'forbidden', 'Requests from other web pages are refused.', 'Call the API from a program.');
};

export function isBoardRequest(c: Context): boolean {
  return `${c.req.path}/`.startsWith(`${BOARD_PATH}/`);
}

export function hasToken(c: Context, token: string): boolean {
  const bearer = /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
  return bearer !== undefined && sameSecret(bearer, token);
}

/**
 * The token opens everything, and so does a signed-in browser's cookie together with its key. That cookie alone opens the
 * board, as does a pass from a link or from the pass's own cookie.
 */
export function credentialsRequired(token: string, browsers?: BrowserLock): MiddlewareHandler {
  // Browsers do not keep cookies apart by port, and the compose board has a token of its own.
  const cookie = `squad_board_${digest(token, 8)}`;
  return async (c, next) => {
    if (hasToken(c, token) || browsers?.admit(c)) return next();
    if (isBoardRequest(c)) {
      if (isBoardPass(token, c.req.query('pass'))) {
        setCookie(c, cookie, boardPass(token, SIGNED_IN_SECONDS * 1000), {
          path: BOARD_PATH,
          httpOnly: true,
          sameSite: 'Lax',
          maxAge: SIGNED_IN_SECONDS,
        });
        return c.redirect(BOARD_PATH);
      }
      if (isBoardPass(token, getCookie(c, cookie)) || browsers?.ofCookie(c)) return next();
    }
    c.header('WWW-Authenticate', 'Bearer');
    if (browsers?.sendsKey(c)) {
      return refuse(
        c,
        401,
        'unauthorized',
        'This browser is not signed in.',
        'Run `squad web` for a link that signs in.',
      );
    }
    const command = browsers && !isBoardRequest(c) ? 'squad web' : 'squad board';
    const hint = `Run \`${command}\` for a signed-in link, or send $SQUAD_HOME/token as "Authorization: Bearer TOKEN".`;
    return refuse(c, 401, 'unauthorized', 'The token is missing or wrong, or the link has expired.', hint);
  };
}
