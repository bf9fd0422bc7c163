/** What the tour ends with: the commands that fit this machine. */

import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { programPath } from '../../adapters/common/programs.ts';
import { locate } from '../../adapters/process/locate.ts';
import { shellWord } from '../../client/wording.ts';
import { isInstalled, knownClis, loadHomeConfig } from '../../engine/config/index.ts';
import type { Invocation } from '../invocation/invocation.ts';
import type { Say } from './tour.ts';

const FIRST_TASK = "'Explain how this repository is laid out'";

/** Gives the names of the real CLIs that are installed. */
export function nextSteps({ home, env }: Invocation, say: Say): string[] {
  const command = (text: string) => say(`   ${text}`, 'cyan');
  const program = programPath('squad');
  const onPath = locate('squad', env.PATH);
  if (!onPath || realpathSync(onPath) !== realpathSync(program)) {
    const root = dirname(dirname(program));
    say('\nPut squad on your PATH:', 'bold');
    if (existsSync(join(root, 'scripts'))) {
      command(`npm install --global --install-links ${shellWord(root)}`);
      say('   Where that needs root, add --prefix ~/.local.');
    } else {
      command(`mkdir -p ~/.local/bin && ln -s ${shellWord(program)} ~/.local/bin/squad`);
    }
  }

  const real = knownClis(loadHomeConfig(home, env)).filter(({ name }) => name !== 'mock');
  const found = real.filter((cli) => isInstalled(cli, env));
  if (found.length > 0) {
    say('\nHand real work to a CLI that is on this machine:', 'bold');
    for (const { name } of found) command(`squad run --cli ${shellWord(name)} ${FIRST_TASK}`);
  } else {
    say('\nNo real coding CLI is on the PATH. Install one and log in:', 'bold');
    for (const { label, installHint } of real) say(`   ${label}: ${installHint}`);
    say('   Then:');
    command(`squad run ${FIRST_TASK}`);
  }
  say('\nLet your coding agents delegate:', 'bold');
  command('squad install all');
  return found.map(({ name }) => name);
}
