import type { Environment, Home } from '../../../engine/base/index.ts';
import type { InstallStep } from '../targets/target.ts';

export interface Service {
  name: string;
  home: Home;
  /** The words that run `squad`, by absolute paths. */
  squad: string[];
}

/** A login has a bare environment, which must not replace the one that was captured from the user's shell. */
export const START = ['up', '--keep-environment'];

/** A system's way of starting programs at login. */
export interface Manager {
  program: string;
  file(service: Service, env: Environment): string;
  install(service: Service, file: string): InstallStep[];
  /** Leaves a running stack alone. */
  uninstall(service: Service, file: string): InstallStep[];
  advice?: string;
}
