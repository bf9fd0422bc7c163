import { existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const projectRoot = fileURLToPath(new URL('../..', import.meta.url));

/** Where `npm test` puts bubblewrap on a machine that lacks it and whose user is not root. */
export const CACHED_BUBBLEWRAP = join(projectRoot, '.cache/bubblewrap/bwrap');

/** A scratch home and work directory, with an environment built from nothing so that no real login is ever used. */
export function makeScratch() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'sq-')));
  const [home, work, bin, temp] = ['home', 'work', 'bin', 'tmp'].map((name) => join(root, name));
  for (const directory of [home, work, bin, temp]) mkdirSync(directory);
  if (existsSync(CACHED_BUBBLEWRAP))
    writeFileSync(join(bin, 'bwrap'), `#!/bin/sh\nexec '${CACHED_BUBBLEWRAP}' "$@"\n`, { mode: 0o755 });
  // On macOS, notifications would otherwise appear on the developer's screen.
  if (process.platform === 'darwin') writeFileSync(join(bin, 'osascript'), '#!/bin/sh\n', { mode: 0o755 });
  const env = {
    HOME: home,
    TMPDIR: temp,
    LANG: 'C.UTF-8',
    PATH: [bin, dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    GIT_CONFIG_NOSYSTEM: '1',
    // Squad asks Docker for a compose Redis, and must never find the developer's own.
    DOCKER_HOST: `unix://${root}/no-docker.sock`,
    // Nor, on macOS, the Redis of their Homebrew.
    HOMEBREW_PREFIX: join(root, 'homebrew'),
  };
  return { root, home, work, bin, env };
}
