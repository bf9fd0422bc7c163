import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../../engine/store/connection.ts';
import { programFile } from '../support/squad.js';

/** A fixture's text, with this test's own paths in place of its `{{NAME}}` marks. */
export function filledIn(squad, fixture) {
  const values = {
    ROOT: squad.scratch.root,
    PATH: squad.env.PATH,
    NODE: process.execPath,
    MOCK: programFile('mock'),
    // The store names a repository by a hash of its path.
    REPOSITORY: createHash('sha256').update(squad.work).digest('hex').slice(0, 16),
    PAUSE_END: Date.now() + 3_600_000,
  };
  return readFileSync(new URL(fixture, import.meta.url), 'utf8').replace(/{{(\w+)}}/g, (_, name) => values[name]);
}

/** Writes a fixture's keys and files. */
export async function restore(squad, url, fixture) {
  const redis = await connect(url);
  for (const line of filledIn(squad, fixture).trim().split('\n')) {
    const { redis: command, file, content, base64 } = JSON.parse(line);
    if (command) await redis.call(...command);
    else squad.write(join(squad.scratch.root, file), content ?? Buffer.from(base64, 'base64'));
  }
  redis.disconnect();
}
