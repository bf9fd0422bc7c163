/** Where pnpm keeps its store, and what keeps it on that store inside the sandbox. */

import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { directoriesDownTo } from '../../adapters/common/settings.ts';
import { userHome } from '../../engine/base/index.ts';
import { settingIn } from './tool-settings.ts';

type Variables = Record<string, string>;

const isMac = process.platform === 'darwin';

export function pnpmStore(env: Variables): string {
  const home = userHome(env);
  const data = env.XDG_DATA_HOME || join(home, isMac ? 'Library' : '.local/share');
  const config = join(env.XDG_CONFIG_HOME || join(home, isMac ? 'Library/Preferences' : '.config'), 'pnpm');
  const chosen =
    env.pnpm_config_store_dir ||
    env.PNPM_CONFIG_STORE_DIR ||
    settingIn(join(config, 'config.yaml'), 'storeDir') ||
    settingIn(join(home, '.npmrc'), 'store-dir') ||
    settingIn(join(config, 'rc'), 'store-dir');
  return resolve(home, chosen || join(env.PNPM_HOME || join(data, 'pnpm'), 'store'));
}

/**
 * Unless it is told its store, pnpm takes one from which it can make hard links. No link crosses the sandbox's mounts,
 * so it would start another store, and then refuse the `node_modules` that the user has installed.
 */
export function pnpmVariables(env: Variables, directory: string): Variables {
  const store = pnpmStore(env);
  const deviceOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.dev;
  const hasOwnStore = (folder: string) => settingIn(join(folder, 'pnpm-workspace.yaml'), 'storeDir');
  const isUsedOutside = deviceOf(store) === deviceOf(directory) && !directoriesDownTo(directory).some(hasOwnStore);
  return isUsedOutside ? { pnpm_config_store_dir: store } : {};
}
