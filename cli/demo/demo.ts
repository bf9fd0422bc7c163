import { untilInterrupted } from '../invocation/interrupts.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { EXIT } from '../terminal/exit-codes.ts';
import { nextSteps } from './next-steps.ts';
import { onStage } from './stage.ts';
import { type Say, tour } from './tour.ts';

export function demo(invocation: Invocation) {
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
