import { AsyncLocalStorage } from 'node:async_hooks';
import { inspect } from 'node:util';
import { preview } from '../../../adapters/text/text.ts';
import { MAX_RUN_LOG_LINES, MAX_RUN_STEPS, shown } from '../../../engine/base/index.ts';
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
import type { StepJournal } from './journal.ts';
import { storableJson } from './json.ts';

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
const STACK_CHARS = 4000;
/** How long the run may go without hearing of a row of steps that the script finishes by itself. */
const HOLD_MS = 100;

export class Execution {
  /** The time as the script sees it, which moves only when a result is handed over. */
  now: number;
  spent = 0;
  /** The failures that have become null. */
  readonly unheeded: Thrown[] = [];
  /** What child workflows have thrown. */
  readonly childFailures = new Set<unknown>();
  /** The promises that were rejected with nothing to catch that, so far. */
  readonly unawaited = new Map<Promise<unknown>, unknown>();
  private readonly notices = new Map<string, Thrown>();
  private readonly whereabouts = new AsyncLocalStorage<Whereabouts>();
  private readonly top: Whereabouts;
  private readonly stored?: Set<string>;
  private readonly waiting = new Map<string, (result: Handover) => void>();
  private readonly functions = new Map<string, () => void>();
  private readonly stepOfError = new WeakMap<object, string>();
  private unsent: ScriptEvent[] = [];
  /** The events of such a row that have not been posted, and the timer that will post them. */
  private held: ScriptEvent[] = [];
  private holding?: NodeJS.Timeout;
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
    private readonly journal?: StepJournal,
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
      this.functions.set(call.id, () => this.at({ ...here, inStep: true }, () => void this.perform(call, perform)));
    this.emit({ type: 'call', call });
    return new Promise((resolve) => this.waiting.set(call.id, resolve));
  }

  /** Gives up a call, whose promise then never settles. */
  drop(id: string): void {
    if (this.waiting.delete(id)) this.emit({ type: 'drop', id });
  }

  /** Tells the run that a step's result is of no use. */
  reject(id: string): void {
    this.emit({ type: 'unfit', id });
  }

  /** Has the run's result say something, once. */
  notice(topic: string, message: string, stack = new Error().stack ?? ''): void {
    if (!this.notices.has(topic)) this.notices.set(topic, { message, stack });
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
    // The run has committed all that it had heard before it hands over a result.
    else if (this.take(order)) this.journal?.rewind();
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
      stack: String(stack).slice(-STACK_CHARS),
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
      return { how: 'returned', json, unheeded, unbegun: calls.length, notices: [...this.notices.values()] };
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

  /** Gives the script a result. False if it no longer waits for that. */
  private take(result: Handover): boolean {
    const { id, now, spent = this.spent } = result;
    const resolve = this.waiting.get(id);
    this.owesSettled = true;
    this.flushSoon();
    if (!resolve) return false;
    Object.assign(this, { now: Math.max(this.now, now), spent });
    for (const calls of [this.waiting, this.functions]) calls.delete(id);
    resolve(result);
    return true;
  }

  private async perform({ id, content, label, phase }: ScriptCall, work: () => unknown): Promise<void> {
    const started_at = Date.now();
    this.performing++;
    // The process must hear that it has nothing to wait for but this function.
    this.flushSoon();
    try {
      const json = storableJson(await work(), "The step's result");
      const result = { id, content, label, phase, json, started_at, finished_at: Date.now() };
      if (this.waiting.size > 1 || this.ending || !this.journal?.add(result))
        return this.emit({ type: 'done', id, json });
      this.emit({ type: 'own', result });
      this.take({ type: 'result', id, json, now: result.finished_at });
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
    const events = this.unsent.filter(({ type }) => !ending || ['line', 'own', 'unfit'].includes(type));
    if (ending) events.push({ type: 'ended', ending });
    else if (this.owesSettled) events.push({ type: 'settled' });
    this.unsent = [];
    this.isFlushDue = this.owesSettled = false;
    this.hasEnded = ending !== undefined;

    const isNewStep = ({ kind, content }: ScriptCall) => kind === 'step' && this.stored?.has(content) === false;
    const calls = events.flatMap((event) => (event.type === 'call' ? event.call : []));
    for (const event of events) this.held.push(event);
    // Waking the run takes longer than a quick step does, so it hears of a row of them together.
    if (
      events.some(({ type }) => type === 'own') &&
      calls.length === 1 &&
      calls.every(isNewStep) &&
      this.waiting.size === 1
    )
      this.holding ??= setTimeout(() => this.release(), HOLD_MS);
    else this.release();
    for (const { id } of calls.filter(isNewStep)) this.startFunction(id);
  }

  private release(): void {
    clearTimeout(this.holding);
    this.holding = undefined;
    this.post(this.held.splice(0));
  }

  /** Runs the function of a `step`, unless that has begun already. */
  private startFunction(id: string): void {
    const start = this.functions.get(id);
    this.functions.delete(id);
    start?.();
  }
}
