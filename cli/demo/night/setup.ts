/** The environment and the config under which the night's work runs. */

import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { programPath } from '../../../adapters/common/programs.ts';
import { locate } from '../../../adapters/process/locate.ts';
import { type Environment, type Home, SquadError } from '../../../engine/base/index.ts';
import { cuesFor } from './night.ts';
import { MOCK_CLIS } from './scenes/scene.ts';

const TOOLS = 'git sh bash env npm bwrap cat cp echo find grep head ls mkdir mv rm sed sleep tail touch wc'.split(' ');

/** Its PATH holds only everyday tools, so that no task that a visitor starts can reach a real coding CLI. */
export function nightEnvironment(folder: string, home: Home, { PATH }: Environment): Record<string, string> {
  const searched = `${PATH ?? ''}:/usr/bin:/bin`;
  if (!locate('git', searched)) throw new SquadError('config_invalid', 'The demo needs git.', 'Install git.');
  const [bin, user] = [join(folder, 'bin'), join(folder, 'user')];
  for (const directory of [bin, user]) mkdirSync(directory);
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const name of TOOLS) {
    const program = locate(name, searched);
    if (program) symlinkSync(program, join(bin, name));
  }
  return { SQUAD_HOME: home.root, HOME: user, PATH: bin, GIT_CONFIG_NOSYSTEM: '1' };
}

/** Writes each mock CLI's cues into the folder, and gives the config that defines those CLIs. */
export function nightConfig(folder: string, home: Home, hasSandbox: boolean) {
  const conversations = home.path('mock');
  mkdirSync(conversations, { recursive: true, mode: 0o700 });
  const entries = MOCK_CLIS.map((cli) => {
    const cues = join(folder, `${cli}.json`);
    writeFileSync(cues, JSON.stringify(cuesFor(cli)));
    const command = [process.execPath, programPath('mock'), '--cues', cues];
    const definition = cli === 'mock' ? {} : { protocol: 'acp', writable: [conversations] };
    // Without a sandbox, `workspace` would turn every check into a question.
    return [cli, { ...definition, command, profile: hasSandbox ? 'workspace' : 'full' }];
  });
  return { limits: { concurrency: 24, spares: 0 }, subagents: Object.fromEntries(entries) };
}
