import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openLog } from '../../workers/processes/log.ts';
import { scratchStack } from './fixture.js';

test('writers that share a log all follow its rotation, and its size is bounded', () => {
  const { home } = scratchStack();
  const [quiet, busy] = [openLog(home, 'shared'), openLog(home, 'shared')];
  quiet.info('first');
  for (let line = 0; line < 200; line++) busy.info('x'.repeat(100_000));
  quiet.info('last');
  const files = readdirSync(home.path('logs'));
  expect(files).toEqual(['shared.log', 'shared.log.1']);
  for (const file of files) expect(statSync(home.path('logs', file)).size).toBeLessThan(6 << 20);
  expect(readFileSync(home.path('logs/shared.log'), 'utf8')).toMatch(/"msg":"last"}\n$/);
});
