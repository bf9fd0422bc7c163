// Installs and builds what is missing or stale. It runs before any package is there, so it uses Node alone.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

const SOURCES = ['adapters', 'engine', 'workers', 'client', 'mcp', 'cli', 'web', 'workflows'];
const BUILD_INPUTS = [
  'package.json',
  'package-lock.json',
  'scripts/build.js',
  'scripts/bundle.js',
  'scripts/bundle-web.js',
  'scripts/declarations.js',
  'scripts/notices.js',
];

/** Runs one step. Its output is shown only if it fails, and never on stdout, which belongs to the command. */
export function attempt(label, [program, ...args], options = {}) {
  console.error(`${label}...`);
  const { status, error, stdout, stderr } = spawnSync(program, args, {
    cwd: root,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: 64 << 20,
    ...options,
  });
  if (status !== 0) console.error(`${error?.message ?? stdout + stderr}\n${label} failed.`);
  return status === 0;
}

function step(label, command, options) {
  if (!attempt(label, command, options)) process.exit(1);
}

/** Only the packages in `scriptsOf` run their install scripts, so no compiler is needed. */
export function installPackages(label, directory = root, scriptsOf = []) {
  const unfinished = join(root, '.cache', `installing-${basename(directory)}`);
  if (matchesLock(directory) && !existsSync(unfinished)) return;
  mkdirSync(join(root, '.cache'), { recursive: true });
  writeFileSync(unfinished, '');
  // An npm that runs this script passes its own flags on, such as those of `npm install --global`.
  const here = ['--prefix', directory, '--global=false', '--location=project', '--dry-run=false'];
  const npm = (...args) => ['npm', ...args, ...here, '--no-audit', '--no-fund', '--loglevel=error'];
  // This follows the lock file too, but `npm ci` refuses one that lacks some other platform's optional binaries.
  const install = npm('install', '--no-save', '--ignore-scripts', '--include=dev', '--include=optional');
  step(`Installing ${label}`, install, { cwd: directory });
  if (scriptsOf.length > 0) {
    step(`Setting up ${label}`, npm('rebuild', '--ignore-scripts=false', ...scriptsOf), { cwd: directory });
  }
  rmSync(unfinished);
}

export function installClis() {
  // These put their own binary in place with an install script.
  const withScripts = ['@anthropic-ai/claude-code', 'node', 'opencode-ai'];
  installPackages('the coding CLIs that the tests drive', join(root, 'test/clis'), withScripts);
}

function matchesLock(directory) {
  const packagesOf = (file) => JSON.parse(readFileSync(join(directory, file), 'utf8')).packages;
  if (!existsSync(join(directory, 'node_modules/.package-lock.json'))) return false;
  const installed = packagesOf('node_modules/.package-lock.json');
  return Object.entries(packagesOf('package-lock.json')).every(
    ([path, { version, optional }]) => !path || (installed[path] ? installed[path].version === version : optional),
  );
}

export function buildIfStale() {
  const changed = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const sources = SOURCES.filter((folder) => existsSync(join(root, folder))).flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
  );
  // The file that the build writes last.
  const built = changed('dist/mcp-greeting.json');
  if ([...sources, ...BUILD_INPUTS].every((path) => changed(path) < built)) return;
  step('Building Squad', [process.execPath, 'scripts/build.js']);
}

export function requireNode() {
  const { engines } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const least = engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(least, 'en', { numeric: true }) >= 0) return;
  console.error(`Squad needs Node ${least} or newer, and this is ${process.versions.node}.`);
  process.exit(1);
}
