// What counts as used, when `npm run lint` looks for unused files, exports and packages.
import { PROGRAMS } from './scripts/bundle.js';

export default {
  entry: [
    ...Object.values(PROGRAMS),
    'cli/tui/screen/screen.ts',
    'web/main.tsx',
    'workflows/*.ts',
    'scripts/*.js',
    'test/**/*.js',
  ],
  project: [
    '{adapters,engine,workers,client,mcp,cli,workflows}/**/*.ts',
    'web/**/*.{ts,tsx}',
    '{scripts,test}/**/*.js',
  ],
  // `dependencies` lists every package that the bundles contain, and a test of the tarball checks that list.
  include: ['files', 'exports', 'types', 'duplicates', 'unresolved', 'devDependencies'],
};
