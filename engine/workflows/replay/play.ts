/** Plays a script to its end. A real run and a rehearsal differ only in their stage. */

import { argumentNamed, SquadError } from '../../base/index.ts';
import type { Handover, Program, ScriptEnding, ScriptEvent, ScriptLink, ScriptStart, Step } from '../../model/index.ts';
import type { Replay } from './replay.ts';

/** What carries out a script's calls. */
export interface Stage {
  /** Acts on anything that the script says, but for `settled` and `ended`. */
  hear(event: Exclude<ScriptEvent, { type: 'settled' | 'ended' }>): Promise<void>;
  /** Gives the results that have arrived their order. */
  catchUp(): Promise<void>;
  handoverOf(step: Step): Promise<Handover>;
  /** Waits until something may have happened. `isSettled` says that the script has done all that it can for now. */
  wait(isSettled: boolean): Promise<void>;
}

/** Ends a play whose script can never come to a true result. */
export class CannotGoOn extends Error {
  constructor(
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

/** A stage ends the play early by throwing. */
export async function play(
  link: ScriptLink,
  start: Omit<ScriptStart, 'type'>,
  replay: Replay,
  stage: Stage,
): Promise<ScriptEnding> {
  checkConfined(link, start.program);
  link.send({ type: 'start', ...start });
  let isSettled = false;
  for (;;) {
    const event = link.take();
    if (event?.type === 'ended') return event.ending;
    if (event?.type === 'own') isSettled = false;
    if (event?.type === 'settled') isSettled = true;
    else if (event) await stage.hear(event);
    else {
      await stage.catchUp();
      const step = isSettled && replay.takeNext();
      if (step) {
        isSettled = false;
        link.send(await stage.handoverOf(step));
      } else await stage.wait(isSettled);
    }
  }
}

/** Refuses a module that would run outside any sandbox. A script can reach nothing but Squad's functions. */
export function checkConfined({ lack }: ScriptLink, { form, is_bundled, name }: Program): void {
  if (!lack || form === 'script' || is_bundled) return;
  throw new SquadError(
    'adapter_unavailable',
    `No sandbox can run here (${lack}), so the module ${name} was not run.`,
    `A person can run it unconfined, by giving ${argumentNamed('profile')} as full.`,
  );
}
