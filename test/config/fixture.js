import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Home } from '../../engine/base/home.ts';
import { loadConfig } from '../../engine/config/load.ts';
import { makeScratch } from '../support/scratch.js';

/** A home and a repository, removed when the test ends. */
export function makeProject() {
  const { root, work, env } = makeScratch();
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const home = Home.of(env);
  const write = (path, content) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  };
  write(join(work, '.git/HEAD'), 'ref: refs/heads/main\n');
  return {
    root,
    work,
    env,
    home,
    write,
    writeHome: (content) => write(home.path('config.yml'), content),
    writeProject: (content) => write(join(work, 'squad.yml'), content),
    load: (variables = {}, cwd = work) => loadConfig(home, cwd, { ...env, ...variables }),
  };
}

export function refusalOf(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error('It was not refused.');
}
