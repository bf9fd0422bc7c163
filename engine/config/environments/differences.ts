/** Tells a real difference between two environments from what merely differs between any two shells. */

import { delimiter } from 'node:path';
import { realDirectory } from '../../../adapters/process/locate.ts';
import { digest } from '../../base/index.ts';
import { matchesAny } from '../environment.ts';

type Variables = Record<string, string>;

/** They describe a terminal, a window, a login or the shell's own state. */
const OF_ONE_SHELL = [
  ...['PWD', 'OLDPWD', 'SHLVL', '_*', 'PS1', 'PS2', 'BASH_FUNC_*', 'HIST*', 'LS_COLORS', 'LESS*', '*PAGER'],
  ...['TERM', 'TERM_*', 'TERMINFO*', 'COLORTERM', 'COLORFGBG', '*_COLOR', 'COLUMNS', 'LINES', '*_TTY', 'WINDOW*'],
  ...['SSH_CLIENT', 'SSH_CONNECTION', 'XDG_SESSION_*', 'XDG_ACTIVATION_TOKEN', 'SECURITYSESSIONID', 'XPC_*'],
  ...['TMUX*', 'STY', 'ZELLIJ*', 'ITERM_*', 'KITTY_*', 'WEZTERM_*', 'ALACRITTY_*', 'GHOSTTY_*', 'KONSOLE_*', 'WT_*'],
  ...['GNOME_TERMINAL_*', 'VSCODE_*', 'ATUIN_*', 'STARSHIP_*', 'DIRENV_*', 'FNM_MULTISHELL_PATH', 'SHELL_SESSION_*'],
  ...['INVOCATION_ID', 'JOURNAL_STREAM', 'SYSTEMD_EXEC_PID'],
];

function lasting(env: Variables): Variables {
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !matchesAny(name, OF_ONE_SHELL)));
  // Some version managers give each shell a link of its own, which goes when that shell does.
  const directories = env.PATH?.split(delimiter).flatMap((entry) => realDirectory(entry) ?? []);
  return directories ? { ...kept, PATH: [...new Set(directories)].join(delimiter) } : kept;
}

/** The same for environments with no real difference. */
export function fingerprintOf(env: Variables): string {
  return digest(JSON.stringify(Object.entries(lasting(env)).sort()), 32);
}

export function namesThatDiffer(one: Variables, other: Variables): string[] {
  const [first, second] = [lasting(one), lasting(other)];
  return Object.keys({ ...first, ...second })
    .filter((name) => first[name] !== second[name])
    .sort();
}
