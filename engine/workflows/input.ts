/** A module's `input`, which only loading the module can tell anything about. */

import { randomUUID } from 'node:crypto';
import { SquadError, Wakeup } from '../base/index.ts';
import type { Engine } from '../core/index.ts';
import type { Program, ScriptStart } from '../model/index.ts';
import { checkConfined } from './replay/play.ts';
import type { Terms } from './terms.ts';

/** How long a module gets to load and check its arguments. After that, its run checks them. */
const LOAD_MS = 30_000;

type Draft = { program: Program; args?: string; terms: Terms; seed: string; clock_start: number };

/** Has a module's own `input` judge the arguments, so that a mistake in them is refused and starts no run. */
export async function checkArguments(engine: Engine, draft: Draft): Promise<void> {
  const ending = await load(engine, draft, 'check');
  // Anything else that went wrong goes wrong in the run too, which then tells it with its place.
  if (ending?.how === 'refused')
    throw new SquadError('validation_error', ending.message, `Correct the arguments of ${draft.program.name}.`);
}

/** Gives a module's `input` as a JSON Schema, or undefined if it has none that can be told. */
export async function describeInput(engine: Engine, draft: Draft): Promise<Record<string, unknown> | undefined> {
  const ending = await load(engine, draft, 'describe');
  return ending?.how === 'returned' && ending.json ? JSON.parse(ending.json) : undefined;
}

/** Loads the module without running its function, in a sandbox where it can write nothing. */
async function load({ home, ports }: Engine, draft: Draft, only: ScriptStart['only']) {
  const { program, args, terms, seed, clock_start } = draft;
  if (!program.has_input) return undefined;
  const level = terms.level === 'full' ? 'full' : 'nothing';
  const place = { cwd: terms.cwd, env: terms.env.shared, writable: [], form: program.form };
  const link = await ports.workflows.launch(home, { marks: [randomUUID(), 'check'], level, ...place });
  try {
    checkConfined(link, program);
    const wakeup = new Wakeup();
    link.onEvent(wakeup.ring);
    link.send({ type: 'start', program, args, seed, now: clock_start, only });
    const deadline = performance.now() + LOAD_MS;
    for (let event = link.take(); event?.type !== 'settled' && performance.now() < deadline; event = link.take()) {
      if (event?.type === 'ended') return event.ending;
      if (!event) await wakeup.next(deadline - performance.now());
    }
    return undefined;
  } finally {
    await link.close();
  }
}
