/** `squad tui`. */

import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { pathToFileURL } from 'node:url';
import { programPath } from '../../adapters/common/programs.ts';
import { SquadError, Wakeup } from '../../engine/base/index.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { isTerminal } from '../terminal/paint.ts';
import { App } from './app.ts';
import { takeTerminal } from './parts/keyboard.ts';
import type * as Load from './screen/load.ts';
import type * as Screen from './screen/screen.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** Elapsed times move on even when nothing happens. */
const TICK_MS = 1000;

export async function tui(invocation: Invocation, { here }: { here?: boolean }): Promise<number> {
  const { stdin, stdout } = process;
  if (!stdin.isTTY || !isTerminal(stdout, invocation.env) || invocation.out.json) {
    throw new SquadError(
      'validation_error',
      invocation.out.json
        ? 'The TUI has no JSON form.'
        : 'The TUI needs a terminal that it can draw on, for both input and output.',
      'In a script or a pipe, use `squad inbox`, `squad jobs ls` or `squad jobs logs -f JOB`.',
    );
  }
  const [{ openScreen }] = await Promise.all([loadInk(), invocation.local().stack()]);
  const changed = new Wakeup();
  let exitCode: number | undefined;
  const quit = (signal?: NodeJS.Signals) => {
    exitCode = signal ? 128 + constants.signals[signal] : 0;
    changed.ring();
  };
  const app = new App(invocation.home, invocation.caller, !here, {
    size: () => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 }),
    redraw: changed.ring,
    quit: () => quit(),
  });
  await app.link.attach(invocation.local());

  const screen = openScreen(stdout, invocation.out.paint);
  const repaint = () => {
    screen.forget();
    app.link.refresh();
  };
  for (const signal of SIGNALS) process.on(signal, quit);
  stdout.on('resize', repaint).on('resize', changed.ring);
  const terminal = takeTerminal((press) => {
    if (press.name === 'ctrl+z') terminal.suspend();
    if (press.name === 'ctrl+z' || press.name === 'ctrl+l') repaint();
    else app.press(press);
    changed.ring();
  });
  try {
    while (exitCode === undefined) {
      screen.draw(app.frame());
      await changed.next(TICK_MS);
      // Whatever else is ready, a burst of keys for one, goes into the same frame.
      await new Promise(setImmediate);
    }
    return exitCode;
  } finally {
    terminal.release();
    app.link.close();
    for (const signal of SIGNALS) process.off(signal, quit);
  }
}

function loadInk(): Promise<typeof Screen> {
  const { loadScreen } = createRequire(import.meta.url)(programPath('tui-load')) as typeof Load;
  return loadScreen(new URL('tui-screen.mjs', pathToFileURL(programPath('squad'))).href);
}
