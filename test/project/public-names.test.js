import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isShown, publicNames } from './public-names.js';

const FILE = new URL('public-names.txt', import.meta.url);

test('no public name has gone away', () => {
  const recorded = readFileSync(FILE, 'utf8').split(/\r?\n/).filter(Boolean);
  const current = new Set(publicNames());
  // `npm run names` sets this. It never takes a name out, so it cannot make this test pass.
  if (process.env.SQUAD_RECORD_NAMES) {
    writeFileSync(FILE, `${[...new Set([...recorded, ...[...current].filter(isShown)])].sort().join('\n')}\n`);
  }
  const gone = recorded.filter((name) => !current.has(name));
  expect(gone, 'Names that the manual shows keep working: keep the old one as an alias').toEqual([]);
});
