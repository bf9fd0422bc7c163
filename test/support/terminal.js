/** Runs a program in a real pseudo-terminal, and reads the screen as a person would see it. */
import { EventEmitter, once } from 'node:events';
import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { onTestFinished } from 'vitest';
import { programFile } from './squad.js';

/** The program is `squad`, unless another is given. */
export function inTerminal(squad, args, { program, columns = 80, rows = 24, env, cwd = squad.work } = {}) {
  const screen = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const child = spawn(program ?? process.execPath, program ? args : [programFile('squad'), ...args], {
    cols: columns,
    rows,
    cwd,
    env: { ...squad.env, TERM: 'xterm-256color', ...env },
  });
  const changes = new EventEmitter();
  let over = false;
  child.onData((data) => {
    terminal.raw += data;
    screen.write(data, () => changes.emit('change'));
  });
  // Programs ask a terminal about itself, and some wait for the answer.
  screen.onData((data) => over || child.write(data));
  const linesFrom = (first) => {
    const { active } = screen.buffer;
    return Array.from({ length: active.length - first }, (_, row) =>
      active.getLine(first + row).translateToString(true),
    );
  };

  const terminal = {
    pid: child.pid,
    /** Every byte that the program wrote. */
    raw: '',
    /** Gives the exit code, once the screen has caught up. */
    ended: new Promise((resolve) =>
      child.onExit(({ exitCode }) =>
        screen.write('', () => {
          over = true;
          changes.emit('change');
          resolve(exitCode);
        }),
      ),
    ),
    /** The screen, with what has scrolled off it. */
    text: () => linesFrom(0).join('\n').trimEnd(),
    type: (keys) => child.write(keys),
    /** Types keys again until they have their effect, for a program that ignores them while a dialog is new. */
    async typeUntil(keys, wanted) {
      const shown = terminal.shows(wanted);
      const timer = setInterval(() => child.write(keys), 1000);
      child.write(keys);
      await shown.finally(() => clearInterval(timer));
    },
    resize(newColumns, newRows) {
      screen.resize(newColumns, newRows);
      child.resize(newColumns, newRows);
    },
    /** Waits for a text, a pattern or a check of the screen. */
    async shows(wanted) {
      const matches =
        typeof wanted === 'function' ? wanted : (text) => (wanted.test ? wanted.test(text) : text.includes(wanted));
      const signal = AbortSignal.timeout(90_000);
      while (!matches(terminal.text())) {
        if (over || signal.aborted) throw new Error(`The screen never showed ${wanted}:\n${terminal.text()}`);
        await once(changes, 'change', { signal }).catch(() => {});
      }
      return terminal.text();
    },
  };
  onTestFinished(() => {
    if (!over) child.kill('SIGKILL');
  });
  return terminal;
}
