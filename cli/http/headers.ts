/** What is added to answers on their way out. */

import type { MiddlewareHandler } from 'hono';
import { compress } from 'hono/compress';
import { secureHeaders } from 'hono/secure-headers';
import { isBoardRequest } from './locks.ts';

const [SELF, NONE] = ["'self'", "'none'"];
const JSON_TYPE = /^application\/json/;

const ofDashboard = secureHeaders({
  strictTransportSecurity: false,
  contentSecurityPolicy: {
    defaultSrc: [NONE],
    scriptSrc: [SELF],
    styleSrc: [SELF],
    imgSrc: [SELF, 'data:'],
    connectSrc: [SELF],
    baseUri: [NONE],
    formAction: [NONE],
    frameAncestors: [NONE],
  },
});

/** Bull Board needs inline styles. */
const ofBoard = secureHeaders({
  strictTransportSecurity: false,
  contentSecurityPolicy: {
    defaultSrc: [SELF],
    styleSrc: [SELF, "'unsafe-inline'"],
    imgSrc: [SELF, 'data:'],
    frameAncestors: [NONE],
  },
});

/** Jobs hold text from users and models, so the pages may run and load nothing from elsewhere. They send no referrer. */
export const protectiveHeaders: MiddlewareHandler = (c, next) => (isBoardRequest(c) ? ofBoard : ofDashboard)(c, next);

/** It leaves the event stream alone, whose frames a compressor would hold back. */
export const compressJson = compress({ encoding: 'gzip', contentTypeFilter: JSON_TYPE });

export const uncachedJson: MiddlewareHandler = async (c, next) => {
  await next();
  if (JSON_TYPE.test(c.res.headers.get('content-type') ?? '')) c.res.headers.set('Cache-Control', 'no-store');
};
