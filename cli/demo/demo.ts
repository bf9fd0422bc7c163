import { SquadError } from '../../engine/base/index.ts';
import { untilInterrupted } from '../invocation/interrupts.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { EXIT } from '../terminal/exit-codes.ts';
import { nextSteps } from './next-steps.ts';
import type { NightFlags } from './serve-night.ts';
import { onStage } from './stage.ts';
import { type Say, tour } from './tour.ts';

export async function demo(invocation: Invocation, flags: NightFlags & { night?: boolean }) {
  if (flags.night) return (await import('./serve-night.ts')).serveNight(invocation, flags);
  if (flags.port !== undefined || !flags.open) {
    throw new SquadError(
      'validation_error',
      'The tour serves no page, so it takes no --port or --no-open.',
      'Add --night.',
    );
  }
  return takeTour(invocation);
}

function takeTour(invocation: Invocation) {
  const { out } = invocation;
  const say: Say = (text, tone) => out.json || out.line(text, tone);
  return untilInterrupted(async (signal) => {
    try {
      const jobs = await onStage(invocation, (squad) => {
        say('A tour of Squad, on the mock CLI', 'bold');
        say(
          'Redis, the queue and the worker are real. The mock has no model: it echoes\nits prompt, and acts on the [directives] in it.',
        );
        return tour(squad, say, signal);
      });
      const found = nextSteps(invocation, say);
      out.result({ cli: 'mock', jobs, clis_found: found }, () => {});
      return EXIT.done;
    } catch (error) {
      if (signal.aborted) return EXIT.interrupted;
      throw error;
    }
  });
}
