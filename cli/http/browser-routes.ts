/** The routes by which browsers sign in and out. They are the dashboard's own, and not in the OpenAPI document. */

import { type Context, Hono } from 'hono';
import type { BrowserLock } from './browser-lock.ts';
import { notFromOtherSites } from './locks.ts';
import { redeemLink, SIGN_IN_PATH } from './sign-in-links.ts';
import { listBrowsers, signOut } from './signed-in.ts';

/** The headers by which browsers say that they load an address ahead of time, or for a preview. */
const PURPOSE_HEADERS = ['sec-purpose', 'purpose', 'x-purpose', 'x-moz'];

export function signInRoute(browsers: BrowserLock, publicUrl?: string): Hono {
  const outside = publicUrl === undefined ? undefined : new URL(publicUrl);
  /** A proxy may rewrite Host. Then its own header, or the address that the link was made for, shows the way. */
  const cameByHttps = (c: Context, linkOrigin: string) =>
    outside?.protocol === 'https:' &&
    (linkOrigin === outside.origin ||
      c.req.header('host')?.toLowerCase() === outside.host ||
      c.req.header('x-forwarded-proto') === 'https');

  return new Hono().get(SIGN_IN_PATH, async (c, next) => {
    const code = c.req.query('code');
    if (code === undefined) return next();
    c.header('Cache-Control', 'no-store');
    // A browser throws away a prefetch that fails, and asks again when the person really goes there.
    if (c.req.method !== 'GET' || isPrefetch(c)) return c.body(null, 401, { 'WWW-Authenticate': 'Bearer' });
    const link = redeemLink(browsers.home, code);
    if (!link) return c.redirect('/#sign-in=expired', 303);
    const key = browsers.signIn(c, cameByHttps(c, link.origin));
    // A fragment is sent to no server, and so is in no proxy's log of requests.
    return c.redirect(`/#${new URLSearchParams({ key, ...(link.project && { project: link.project }) })}`, 303);
  });
}

function isPrefetch(c: Context): boolean {
  return PURPOSE_HEADERS.some((name) => /prefetch|prerender|preview/i.test(c.req.header(name) ?? ''));
}

export function browserRoutes(browsers: BrowserLock): Hono {
  const routes = new Hono();
  routes.use('/web/*', notFromOtherSites);
  routes.get('/web/browsers', (c) => {
    const own = browsers.ofCookie(c)?.id;
    return c.json({ browsers: listBrowsers(browsers.home).map((one) => ({ ...one, current: one.id === own })) });
  });
  routes.post('/web/browsers/:id/sign-out', (c) => {
    signOut(browsers.home, c.req.param('id'));
    return c.json({});
  });
  return routes;
}
