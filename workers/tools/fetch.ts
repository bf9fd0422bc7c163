/** Fetches a program without root, through whichever package manager is at hand. Nothing is installed system-wide. */

import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { locate } from '../../adapters/process/locate.ts';
import { type Environment, messageOf, writePrivateFile } from '../../engine/base/index.ts';
import { runTool } from './run-tool.ts';

const STEP_TIMEOUT_MS = 180_000;

/** A program that Squad needs, as Debian and conda-forge package it. */
export interface Package {
  label: string;
  program: string;
  /** The package's name in both, then any more that Debian splits it into. */
  names: [string, ...string[]];
}

export const REDIS: Package = { label: 'Redis', program: 'redis-server', names: ['redis-server', 'redis-tools'] };
export const BUBBLEWRAP: Package = { label: 'bubblewrap', program: 'bwrap', names: ['bubblewrap'] };

/** Where the program and its libraries ended up, relative to the directory that was filled. */
interface Unpacked {
  file: string;
  libraries: string[];
}
type Fetcher = (wanted: Package, manager: string, directory: string, env: Environment) => Promise<Unpacked>;

const FETCHERS: Record<string, Fetcher> = {
  'apt-get': fetchWithApt,
  micromamba: fetchWithConda,
  mamba: fetchWithConda,
  conda: fetchWithConda,
};

/** Gives a program that runs, or else what went wrong with each package manager that was tried. */
export async function fetchProgram(
  wanted: Package,
  directory: string,
  env: Environment,
  notify: (line: string) => void,
): Promise<{ program?: string; failures: string[] }> {
  const failures: string[] = [];
  for (const [name, fetcher] of Object.entries(FETCHERS)) {
    const manager = locate(name, env.PATH);
    if (!manager) continue;
    notify(`No ${wanted.label} is installed, so Squad is fetching one with ${name} into ${directory}.`);
    try {
      rmSync(directory, { recursive: true, force: true });
      mkdirSync(directory, { recursive: true, mode: 0o700 });
      const program = writeLauncher(join(directory, wanted.program), await fetcher(wanted, manager, directory, env));
      await runTool(program, ['--version'], { env: {}, timeout: STEP_TIMEOUT_MS });
      return { program, failures };
    } catch (error) {
      failures.push(messageOf(error));
      rmSync(directory, { recursive: true, force: true });
    }
  }
  return { failures };
}

/** Written last, so that a fetch which was cut short is not taken for a finished one. */
function writeLauncher(program: string, { file, libraries }: Unpacked): string {
  const path = libraries.map((library) => `$here/${library}`).join(':');
  writePrivateFile(program, `#!/bin/sh\nhere=\${0%/*}\nLD_LIBRARY_PATH="${path}" exec "$here/${file}" "$@"\n`);
  chmodSync(program, 0o755);
  return program;
}

async function fetchWithApt(
  { program, names }: Package,
  aptGet: string,
  directory: string,
  env: Environment,
): Promise<Unpacked> {
  const downloads = join(directory, 'downloads');
  mkdirSync(join(downloads, 'lists', 'partial'), { recursive: true });
  const options = { env: { ...env, LC_ALL: 'C' }, cwd: downloads, timeout: STEP_TIMEOUT_MS };
  const download = async (settings: string[]) => {
    const plan = await runTool(aptGet, [...settings, '-s', '--no-install-recommends', 'install', names[0]], options);
    const missingLibraries = plan.match(/(?<=^Inst )lib\S+/gm) ?? [];
    await runTool(aptGet, [...settings, 'download', ...names, ...missingLibraries], options);
  };
  try {
    await download([]);
  } catch {
    // The system's package lists are missing or stale, and only root may renew them: use lists of our own.
    const noHooks = join(downloads, 'apt.conf');
    writeFileSync(
      noHooks,
      '#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n',
    );
    const own = ['-c', noHooks, '-o', `Dir::State::lists=${downloads}/lists`, '-o', `Dir::Cache=${downloads}`];
    // One broken third-party source fails the update, though the lists that matter have arrived.
    const updateFailure = await runTool(aptGet, [...own, 'update'], options).then(
      () => undefined,
      (error: unknown) => error,
    );
    await download(own).catch((error) => Promise.reject(updateFailure ?? error));
  }
  for (const file of readdirSync(downloads).filter((name) => name.endsWith('.deb'))) {
    await runTool('dpkg-deb', ['-x', join(downloads, file), join(directory, 'root')], options);
  }
  rmSync(downloads, { recursive: true });
  const unpacked = readdirSync(join(directory, 'root'), { recursive: true, encoding: 'utf8' });
  const libraries = unpacked.filter((path) => /^(usr\/)?lib(\/[\w-]+-linux-\w+)?$/.test(path));
  // By its own name: `redis-server` is a link to a program that decides what to be by the name that it is called by.
  return { file: `root/usr/bin/${program}`, libraries: libraries.map((path) => `root/${path}`) };
}

async function fetchWithConda(
  { program, names }: Package,
  conda: string,
  directory: string,
  env: Environment,
): Promise<Unpacked> {
  const args = ['create', '-y', '-q', '-p', join(directory, 'env'), '--override-channels', '-c', 'conda-forge'];
  await runTool(conda, [...args, names[0]], { env, cwd: directory, timeout: STEP_TIMEOUT_MS });
  return { file: `env/bin/${program}`, libraries: [] };
}
