/** How a home's config becomes the options of a server. */

import type { RedisAddress } from '../../client/engine.ts';
import { digest, type Home } from '../../engine/base/index.ts';
import type { Config } from '../../engine/config/index.ts';
import { addressOf, readStore } from '../../workers/stack/store-record.ts';
import type { ServerOptions } from './server.ts';
import { homeToken } from './token.ts';

export function homeServerOptions(home: Home, server: Config['server'], address: RedisAddress): ServerOptions {
  const addressNow = () => {
    const store = readStore(home);
    return store && addressOf(home, store);
  };
  const token = server.auth ? homeToken(home) : undefined;
  return { address, addressNow, host: server.host, port: server.port, publicUrl: server.public_url, token };
}

/** Differs once a server that was started with these options is out of date. */
export function settingsDigest({ host, port, publicUrl, token }: ServerOptions): string {
  return digest(JSON.stringify([host, port, publicUrl, token]));
}
