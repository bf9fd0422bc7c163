import { format } from 'node:util';
import { formatDuration } from '../../../engine/base/index.ts';
import type { ProgramScope } from './scope.ts';

/**
 * The clock, chance, timers and the console as a program sees them. The first three give the same on every replay.
 * Inside a `step` they are the real ones, since that runs once and only its result is kept.
 */
export function recordedGlobals(scope: ProgramScope) {
  const { execution, realm } = scope;
  const { Date: RealDate, Math: RealMath } = realm;
  const now = () => (execution.here.inStep ? Date.now() : execution.now);
  const random = () => (execution.here.inStep ? Math.random() : execution.here.branch.random());
  const print = (...parts: unknown[]) => execution.log(format(...parts));
  const timers = new Map<number, string>();
  let lastTimer = 0;

  return {
    Date: new Proxy(RealDate, {
      construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
      apply: () => new RealDate(now()).toString(),
      get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
    }),
    Math: Object.create(RealMath, { random: { value: random } }) as Math,
    console: {
      ...(scope.form === 'module' && console),
      log: print,
      info: print,
      debug: print,
      warn: print,
      error: print,
    },

    setTimeout(callback: (...args: unknown[]) => void, ms: unknown = 0, ...args: unknown[]): unknown {
      const duration = Math.max(0, Number(ms) || 0);
      if (execution.here.inStep) return setTimeout(callback, duration, ...args);
      const prepared = scope.prepare({ kind: 'sleep', duration }, formatDuration(duration));
      const timer = ++lastTimer;
      timers.set(timer, prepared.call.id);
      scope
        .resultOf(prepared)
        .then(() => void (timers.delete(timer) && callback(...args)))
        .catch((error) => execution.fail(error));
      return timer;
    },

    clearTimeout(timer: unknown): void {
      if (typeof timer !== 'number') clearTimeout(timer as NodeJS.Timeout);
      else execution.drop(timers.get(timer) ?? '');
    },
  };
}
