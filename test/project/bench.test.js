import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../support/scratch.js';

test('every measure of the benchmark loads in plain Node', () => {
  const cwd = join(projectRoot, 'test/bench');
  const files = readdirSync(join(cwd, 'measures'));
  const script = `
    (await import('node:module')).register('./typescript.js', import.meta.url);
    for (const file of process.argv.slice(1)) console.log(typeof (await import('./measures/' + file)).measure);`;
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script, ...files], { cwd, env: {} });
  expect(`${printed}`).toBe('function\n'.repeat(files.length));
});
