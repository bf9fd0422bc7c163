/** Finds the programs, beside Redis and the coding CLIs, that some tests need. `npm test` installs what it can. */
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { projectRoot } from './scratch.js';

export function onPath(...names) {
  const directories = process.env.PATH.split(delimiter);
  return names.flatMap((name) => directories.map((directory) => join(directory, name))).find(existsSync);
}

export async function findChromium() {
  const { chromium } = await import('playwright-core');
  const elsewhere = ['/Applications/Google Chrome.app/Contents/MacOS/Google Chrome', chromium.executablePath()];
  return onPath('chromium', 'chromium-browser', 'google-chrome') ?? elsewhere.find(existsSync);
}

export const CACHED_COMPOSE = join(projectRoot, '.cache/compose');

/** The command for Compose 2 or newer. Checking a file with it needs no Docker engine. */
export function findCompose() {
  return [[join(CACHED_COMPOSE, 'bin/docker-compose')], ['docker', 'compose'], ['docker-compose']].find(
    ([program, ...args]) => {
      const { status, stdout } = spawnSync(program, [...args, 'version', '--short'], { encoding: 'utf8' });
      return status === 0 && !stdout.startsWith('1.');
    },
  );
}

export const CACHED_SHELLS = join(projectRoot, '.cache/shells');

export function findShell(name) {
  return onPath(name) ?? [join(CACHED_SHELLS, 'bin', name)].find(existsSync);
}

export const CACHED_GIT = join(projectRoot, '.cache/git');

/** The folder of a git that can make a repository with a reftable. */
export function findNewGit() {
  return [onPath('git'), join(CACHED_GIT, 'bin/git')]
    .filter(
      (program) => program && spawnSync(program, ['init', '-h'], { encoding: 'utf8' }).stdout?.includes('--ref-format'),
    )
    .map(dirname)[0];
}

/** A test whose tool could not be installed is skipped on a developer's machine, and fails in CI. */
export function need(tool, name, skip) {
  if (tool) return tool;
  if (process.env.CI) throw new Error(`${name} is missing.`);
  return skip(`${name} is missing`);
}
