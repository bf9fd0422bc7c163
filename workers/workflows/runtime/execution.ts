import { AsyncLocalStorage } from 'node:async_hooks';
import { inspect, types } from 'node:util';
import { preview } from '../../../adapters/text/text.ts';
import { MAX_RESULT_CHARS, MAX_RUN_LOG_LINES, MAX_RUN_STEPS, shown } from '../../../engine/base/index.ts';
import type {
  Handover,
  ScriptCall,
  ScriptEnding,
  ScriptEvent,
  ScriptOrder,
  ScriptStart,
  Thrown,
} from '../../../engine/model/index.ts';
import { Branch } from './branch.ts';

/** One execution of a script, from its first line. It passes the script's calls on, and gives it their results. */

/** Where in the script some code is running. */
export interface Whereabouts {
  branch: Branch;
  /** The steps that have failed in this thunk or item. */
  failures: Thrown[];
  /** It is the function of a `step`, which runs once and is not replayed. */
  inStep?: true;
}

const LINE_CHARS = 4000;

export class Execution {
  /** The time as the script sees it, which moves only when a result is handed over. */
  now: number;
  spent = 0;
  /** The failures that have become null. */
  readonly unheeded: Thrown[] = [];
  /** The promises that were rejected with nothing to catch that, so far. */
  readonly unawaited = new Map<Promise<unknown>, unknown>();
  private readonly whereabouts = new AsyncLocalStorage<Whereabouts>();
  private readonly top: Whereabouts;
  private readonly stored?: Set<string>;
  private readonly waiting = new Map<string, (result: Handover) => void>();
  private readonly functions = new Map<string, () => void>();
  private readonly stepOfError = new WeakMap<object, string>();
  private unsent: ScriptEvent[] = [];
  private isFlushDue = false;
  private owesSettled = true;
  private performing = 0;
  private calls = 0;
  private lines = 0;
  private ending?: () => ScriptEnding;
  private hasEnded = false;

  constructor(
    readonly start: ScriptStart,
    private readonly post: (events: ScriptEvent[]) => void,
  ) {
    this.now = start.now;
    this.stored = start.stored && new Set(start.stored);
    this.top = { branch: new Branch(start.seed), failures: [] };
    this.flushSoon();
  }

  get here(): Whereabouts {
    return this.whereabouts.getStore() ?? this.top;
  }

  /** Whether anything is yet to come from the run. */
  get expectsOrders(): boolean {
    return this.hasEnded || this.waiting.size > this.performing;
  }

  at<T>(place: Whereabouts, work: () => T): T {
    return this.whereabouts.run(place, work);
  }

  /** Makes a call. `perform` is the function of a `step`, which runs only if the run has no result for it. */
  request(call: ScriptCall, perform?: () => unknown): Promise<Handover> {
    if (++this.calls > MAX_RUN_STEPS)
      throw this.stop(
        `The run has more than ${MAX_RUN_STEPS.toLocaleString('en')} steps, which is the limit.`,
        'Do more in each step, or split the work over several runs.',
      );
    const { here } = this;
    if (perform)
      this.functions.set(call.id, () => this.at({ ...here, inStep: true }, () => void this.perform(call.id, perform)));
    this.emit({ type: 'call', call });
    return new Promise((resolve) => this.waiting.set(call.id, resolve));
  }

  /** Gives up a call, whose promise then never settles. */
  drop(id: string): void {
    if (this.waiting.delete(id)) this.emit({ type: 'drop', id });
  }

  log(text: string, stack?: string): void {
    if (++this.lines > MAX_RUN_LOG_LINES) return;
    const last = this.lines === MAX_RUN_LOG_LINES && 'The log is full, and takes no more lines.';
    this.emit({ type: 'line', text: last || preview(text, LINE_CHARS), stack, inStep: this.here.inStep });
  }

  obey(order: Exclude<ScriptOrder, ScriptStart>): void {
    const { id } = order;
    if (this.ending) return;
    if (order.type === 'perform') this.startFunction(id);
    else {
      this.now = Math.max(this.now, order.now);
      this.spent = order.spent ?? this.spent;
      this.waiting.get(id)?.(order);
      this.waiting.delete(id);
      this.functions.delete(id);
      this.owesSettled = true;
    }
    this.flushSoon();
  }

  /** Notes that this error is a step's failure. */
  blame(error: object, step: string): void {
    this.stepOfError.set(error, step);
  }

  describe(error: unknown): Thrown {
    if (typeof error !== 'object' || error === null) return { message: `It threw ${shown(error)}`, stack: '' };
    const { name = 'Error', message, stack = '' } = error as Partial<Error>;
    const text =
      message === undefined
        ? `It threw ${inspect(error, { breakLength: Number.POSITIVE_INFINITY })}`
        : `${name}: ${message}`;
    return {
      message: preview(text, LINE_CHARS),
      stack: String(stack).slice(-20_000),
      step: this.stepOfError.get(error),
    };
  }

  return(value: unknown): void {
    const json = storableJson(value, "The workflow's output");
    this.end(() => {
      const calls = this.unsent.flatMap((event) =>
        event.type === 'call' && event.call.kind !== 'sleep' ? event.call : [],
      );
      const unheeded = [...this.unheeded, ...[...this.unawaited.values()].map((error) => this.describe(error))];
      return { how: 'returned', json, unheeded: unheeded.slice(0, 100), unbegun: calls.length };
    });
  }

  fail(error: unknown): void {
    this.end(() => ({ how: 'threw', ...this.describe(error) }));
  }

  /** Ends the run for passing a limit, which the script cannot catch. Gives an error to leave its code by. */
  stop(message: string, hint: string): Error {
    const error = new Error(message);
    this.end(() => ({ how: 'stopped', message, hint, stack: error.stack ?? '' }));
    // At once, since the script may be in a loop that never yields.
    this.flush();
    return error;
  }

  /** The first ending stands. It is worked out when it is sent, since Node tells of unawaited rejections only by then. */
  end(ending: () => ScriptEnding): void {
    this.ending ??= ending;
    this.flushSoon();
  }

  private async perform(id: string, work: () => unknown): Promise<void> {
    this.performing++;
    // The process must hear that it has nothing to wait for but this function.
    this.flushSoon();
    try {
      this.emit({ type: 'done', id, json: storableJson(await work(), "The step's result") });
    } catch (error) {
      this.emit({ type: 'done', id, thrown: this.describe(error) });
    } finally {
      this.performing--;
    }
  }

  private emit(event: ScriptEvent): void {
    this.unsent.push(event);
    this.flushSoon();
  }

  /** `setImmediate` comes after every promise that can settle has done so. That is what makes a replay exact. */
  private flushSoon(): void {
    if (this.isFlushDue || this.hasEnded) return;
    this.isFlushDue = true;
    setImmediate(() => this.flush());
  }

  private flush(): void {
    if (this.hasEnded) return;
    const ending = this.ending?.();
    const events = this.unsent.filter(({ type }) => !ending || type === 'line');
    if (ending) events.push({ type: 'ended', ending });
    else if (this.owesSettled) events.push({ type: 'settled' });
    this.unsent = [];
    this.isFlushDue = this.owesSettled = false;
    this.hasEnded = ending !== undefined;
    this.post(events);
    for (const event of events)
      if (event.type === 'call' && this.stored?.has(event.call.content) === false) this.startFunction(event.call.id);
  }

  /** Runs the function of a `step`, unless that has begun already. */
  private startFunction(id: string): void {
    const start = this.functions.get(id);
    this.functions.delete(id);
    start?.();
  }
}

/** Refuses what JSON would turn into an empty object, as well as what is too large. */
export function storableJson(value: unknown, what: string): string | undefined {
  const json = JSON.stringify(value, (key, part: unknown) => {
    const kind = types.isMap(part)
      ? 'a Map'
      : types.isSet(part)
        ? 'a Set'
        : types.isPromise(part) && 'a promise that was not awaited';
    if (kind) throw new TypeError(`${what} has ${kind}${key && ` in "${key}"`}, which JSON cannot hold.`);
    return part;
  });
  if (json === undefined || json.length <= MAX_RESULT_CHARS) return json;
  const sizes = `${json.length.toLocaleString('en')} characters as JSON; the limit is ${MAX_RESULT_CHARS.toLocaleString('en')}`;
  throw new RangeError(`${what} has ${sizes}. Write it to a file, and give the path.`);
}
