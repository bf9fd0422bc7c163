/** `web.json` in the home. While it exists, every supervisor of this home keeps the dashboard's server running. */

import { rmSync } from 'node:fs';
import { type Home, readOwnJson, writePrivateFile } from '../base/index.ts';

/** Where the dashboard's server listens, or last listened. */
export interface WebRecord {
  host: string;
  port: number;
  /** What `server.port` was at the time. It differs from `port` after `--port`. */
  configuredPort: number;
}

const fileOf = (home: Home) => home.path('web.json');

/** A damaged record counts as none, since it must stop neither the stack nor a notification. */
export function readWebRecord(home: Home): WebRecord | undefined {
  try {
    return readOwnJson<WebRecord>(fileOf(home));
  } catch {
    return undefined;
  }
}

export function writeWebRecord(home: Home, record: WebRecord): void {
  writePrivateFile(fileOf(home), `${JSON.stringify(record)}\n`);
}

export function removeWebRecord(home: Home): void {
  rmSync(fileOf(home), { force: true });
}

/** The server keeps the port that it had, until the user changes `server.port`. */
export function webPort(home: Home, configuredPort: number): number {
  const record = readWebRecord(home);
  return record?.configuredPort === configuredPort ? record.port : configuredPort;
}
