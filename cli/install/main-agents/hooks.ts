/** Squad's hooks in Claude Code's settings. */

import { existsSync, readFileSync } from 'node:fs';
import { programPath } from '../../../adapters/common/programs.ts';
import { shellWord } from '../../../client/wording.ts';
import { type Environment, type Home, isMap } from '../../../engine/base/index.ts';
import type { SettingsFile } from '../edit/settings-file.ts';

/** Each event, with the tool that it is limited to. */
const EVENTS = { SubagentStop: undefined, PreToolUse: 'SendMessage', PostToolUse: '*', UserPromptSubmit: undefined };
/** Well over the longest `flush_grace_ms`. */
const TIMEOUT_SECONDS = 20;
const PROGRAM = '/dist/squad-hook.cjs';

/** Does not parse the file, whose faults are no reason to refuse an installation that leaves it alone. */
export function hasHooks(path: string): boolean {
  return existsSync(path) && readFileSync(path, 'utf8').includes(PROGRAM);
}

/** Gives what to tell the user. */
export function writeHooks(file: SettingsFile, home: Home, env: Environment): string[] {
  const words = [process.execPath, programPath('squad-hook')].map(shellWord);
  const command = [...(home.isUsual(env) ? [] : [`SQUAD_HOME=${shellWord(home.root)}`]), ...words].join(' ');
  for (const [event, matcher] of Object.entries(EVENTS)) {
    const own = ownHooks(file, event);
    for (const path of own) file.set([...path, 'command'], command);
    const group = { matcher, hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }] };
    if (own.length === 0) file.include(['hooks', event], group);
  }
  const plugins = file.get(['enabledPlugins']);
  const enabled = Object.entries(isMap(plugins) ? plugins : {}).filter(([, isOn]) => isOn);
  const isDoubled = JSON.stringify([file.get(['hooks']), enabled]).includes('subagent-context');
  return [
    "Its hooks report and guard the context of Claude Code's own subagents, and announce Squad's jobs.",
    ...(isDoubled ? ['subagent-context is installed too. Remove it, or each report comes twice.'] : []),
    ...(file.get(['disableAllHooks']) ? [`No hook runs while disableAllHooks is set in ${file.path}.`] : []),
  ];
}

/** A group goes along with the last hook in it. */
export function removeHooks(file: SettingsFile): void {
  for (const path of Object.keys(EVENTS).flatMap((event) => ownHooks(file, event).reverse())) {
    const isAlone = (file.get(path.slice(0, 4)) as unknown[]).length === 1;
    file.takeOut(isAlone ? path.slice(0, 3) : path);
  }
}

function ownHooks(file: SettingsFile, event: string) {
  const listed = (value: unknown) => (Array.isArray(value) ? value : []);
  return listed(file.get(['hooks', event])).flatMap((group, at) =>
    listed(group?.hooks).flatMap((hook, index) =>
      String(hook?.command).includes(PROGRAM) ? [['hooks', event, at, 'hooks', index]] : [],
    ),
  );
}
