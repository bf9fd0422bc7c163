import type { Home } from '../../engine/base/index.ts';

/** Squad's own processes are shared by every caller, so they carry nothing of the one who happened to start them. */
export function ownEnvironment(home: Home): Record<string, string> {
  return { SQUAD_HOME: home.root, PATH: '/usr/local/bin:/usr/bin:/bin' };
}
