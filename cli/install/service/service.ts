/** Brings the stack back at login, so that work which a restart cut short goes on with nobody asking. */

import { existsSync } from 'node:fs';
import { programPath } from '../../../adapters/common/programs.ts';
import { locate } from '../../../adapters/process/locate.ts';
import { digest, SquadError } from '../../../engine/base/index.ts';
import type { Invocation } from '../../invocation/invocation.ts';
import type { Target } from '../targets/target.ts';
import { launchd } from './launchd.ts';
import { systemd } from './systemd.ts';

export const service: Target = {
  name: 'service',

  // The store is chosen now, with the user's PATH and variables, which the service will not have.
  prepare: (invocation) => invocation.local().stack(),

  install(invocation) {
    const { manager, definition, file } = setting(invocation);
    return {
      steps: manager.install(definition, file),
      outcome: [
        'Squad now starts at login. Install again after you move Squad or Node.',
        ...(manager.advice ? [manager.advice] : []),
      ],
    };
  },

  uninstall(invocation) {
    const { manager, definition, file } = setting(invocation);
    if (!existsSync(file)) return { steps: [], outcome: ['The service is not installed.'] };
    return {
      steps: manager.uninstall(definition, file),
      outcome: ['Squad no longer starts at login. What runs now goes on until `squad down`.'],
    };
  },
};

/** Whether the service is installed. Where no service manager is found, it is not. */
export function hasService(invocation: Invocation): boolean {
  return managerOn(invocation) !== undefined && existsSync(setting(invocation).file);
}

export function managerOn({ env }: Invocation) {
  return [launchd, systemd].find(({ program }) => locate(program, env.PATH));
}

function setting(invocation: Invocation) {
  const { home, env } = invocation;
  const manager = managerOn(invocation);
  if (!manager) {
    throw new SquadError(
      'adapter_unavailable',
      'Neither systemctl nor launchctl is on the PATH, so Squad cannot install a service here.',
      'Have this system run `squad up --keep-environment` at login, for example from an @reboot line in your crontab.',
    );
  }
  const name = home.isUsual(env) ? 'squad' : `squad-${digest(home.root, 8)}`;
  const definition = { name, home, squad: [process.execPath, programPath('squad')] };
  return { manager, definition, file: manager.file(definition, env) };
}
