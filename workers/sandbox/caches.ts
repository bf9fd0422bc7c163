/** The folders in a user's home that package managers and build tools write while they work on a project. */

import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { PathRule } from '../../adapters/common/adapter.ts';
import { locate } from '../../adapters/process/locate.ts';
import { userHome } from '../../engine/base/index.ts';
import { writableExcept } from './path-rule.ts';
import { pnpmStore } from './pnpm.ts';
import { settingIn } from './tool-settings.ts';

interface Cache {
  /** The program that uses it. */
  program: string;
  /** Its usual place below the home. */
  path: string;
  /** The variable that moves it. */
  variable?: string;
  /** What lies in it but is no cache: installed programs, settings and credentials. */
  except?: string[];
}

const CACHES: Cache[] = [
  { program: 'sh', path: '.cache', variable: 'XDG_CACHE_HOME' },
  { program: 'sw_vers', path: 'Library/Caches' },
  { program: 'yarn', path: '.yarn/berry', variable: 'YARN_GLOBAL_FOLDER' },
  { program: 'bun', path: '.bun/install/cache', variable: 'BUN_INSTALL_CACHE_DIR' },
  {
    program: 'cargo',
    path: '.cargo',
    variable: 'CARGO_HOME',
    except: ['bin', 'config.toml', 'credentials.toml', 'env'],
  },
  { program: 'go', path: 'go/pkg', variable: 'GOMODCACHE' },
  { program: 'uv', path: '.local/share/uv/python', variable: 'UV_PYTHON_INSTALL_DIR' },
  { program: 'java', path: '.m2', except: ['settings.xml'] },
  { program: 'java', path: '.gradle', variable: 'GRADLE_USER_HOME', except: ['init.d', 'gradle.properties'] },
  { program: 'sbt', path: '.ivy2' },
  { program: 'dotnet', path: '.nuget/packages', variable: 'NUGET_PACKAGES' },
  { program: 'bundle', path: '.bundle/cache', variable: 'BUNDLE_USER_CACHE' },
  { program: 'dart', path: '.pub-cache', variable: 'PUB_CACHE', except: ['bin'] },
  { program: 'mix', path: '.hex', variable: 'HEX_HOME', except: ['hex.config'] },
];

/** A tool cannot make its cache in a read-only home, so those of the tools that are installed are made here. */
export function cacheRules(env: Record<string, string>): PathRule[] {
  const home = userHome(env);
  const npmCache = env.npm_config_cache || settingIn(join(home, '.npmrc'), 'cache') || '.npm';
  const caches: Cache[] = [
    ...CACHES,
    { program: 'npm', path: npmCache, variable: 'NPM_CONFIG_CACHE' },
    { program: 'pnpm', path: pnpmStore(env) },
  ];
  return caches.flatMap(({ program, path: usual, variable = '', except = [] }) => {
    const path = resolve(home, env[variable] || usual);
    if (locate(program, env.PATH)) makeIfPossible(path);
    return writableExcept(path, except);
  });
}

/** A folder that the user could not make either, as in a read-only home, is simply not there to be written. */
export function makeIfPossible(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch {}
}
