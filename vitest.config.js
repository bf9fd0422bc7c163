import { defineConfig } from 'vitest/config';

/** `npm run test:long` runs these, and `npm test` only when one is named. They are among the slowest files. */
const LONG = [
  'test/chaos/chaos.test.js',
  'test/adapters/{copilot,droid,gemini,qwen}.test.js',
  'test/adapters/{kimi,opencode}-traps.test.js',
  'test/real/{dialect,nesting,presets}.test.js',
  'test/hosts/{interactive,long-turn}.test.js',
  'test/{plans,web}/large.test.js',
  'test/web/screens.test.js',
  'test/package/tarball.test.js',
];
/** It replaces a module, so it cannot share what other files have loaded. */
const MOCKING = 'test/engine/keeper.test.js';

const project = (name, test) => ({ extends: true, test: { name, ...test } });

export default defineConfig({
  test: {
    // These only stop a hang. Real CLIs on a busy two-core machine take many seconds to start.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 3,
    // Loading the engine anew for each file would take a second each time.
    isolate: false,
    projects: [
      project('usual', { include: ['test/**/*.test.js'], exclude: ['**/node_modules/**', MOCKING, ...LONG] }),
      project('mocking', { include: [MOCKING], isolate: true }),
      project('long', { include: LONG }),
    ],
  },
});
