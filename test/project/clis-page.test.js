import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as catalog from '../../adapters/catalog.ts';
import { PAGE, withTables } from '../../scripts/cli-tables.js';

const page = readFileSync(PAGE, 'utf8');

test('the tables in docs/clis.md say what the adapters declare', () => {
  expect(page.match(/(?<=<!-- table: )\w+/g)).toEqual(['clis', 'capabilities', 'profiles']);
  expect(page, 'Run `npm run docs`').toBe(withTables(page, catalog));
});
