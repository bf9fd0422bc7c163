import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { replaceFile } from '../../adapters/common/replace-file.ts';
import { createPrivateFile } from '../../engine/base/index.ts';
import { projectRoot } from '../support/scratch.js';
import { makeProject } from './fixture.js';

test('a write that is cut short fails, and leaves only the old file', () => {
  const { work, write } = makeProject();
  const file = write(join(work, 'folder/settings'), 'old');
  const contents = `import { replaceFile } from './adapters/common/replace-file.ts'; replaceFile(process.argv[1], 'x'.repeat(1e5));`;
  const [{ text }] = buildSync({
    stdin: { contents, resolveDir: projectRoot },
    bundle: true,
    platform: 'node',
    write: false,
  }).outputFiles;
  // A limit on the size of files cuts a write short, as a full disk does.
  const { stderr } = spawnSync('/bin/sh', ['-c', 'ulimit -f 8; exec "$@"', 'sh', process.execPath, '-e', text, file], {
    env: {},
    encoding: 'utf8',
  });
  expect(stderr).toContain('EFBIG');
  expect(readdirSync(join(work, 'folder'))).toEqual(['settings']);
  expect(readFileSync(file, 'utf8')).toBe('old');
});

test('the new file is private, and takes the place of a link without writing through it', () => {
  const { work, write } = makeProject();
  const [target, link] = [write(join(work, 'target'), 'old'), join(work, 'link')];
  symlinkSync(target, link);
  replaceFile(link, 'new');
  expect([link, target].map((file) => readFileSync(file, 'utf8'))).toEqual(['new', 'old']);
  expect(statSync(link).mode & 0o777).toBe(0o600);
});

test('of two that create one file, the first stands, and no draft stays', () => {
  const folder = join(makeProject().work, 'folder');
  for (const content of ['first', 'second']) createPrivateFile(join(folder, 'token'), content);
  expect(readdirSync(folder)).toEqual(['token']);
  expect(readFileSync(join(folder, 'token'), 'utf8')).toBe('first');
  expect(statSync(join(folder, 'token')).mode & 0o777).toBe(0o600);
});
