import { type OwnResult, type ScriptCall, type Step, stepsBegun, WORK } from '../../model/index.ts';

/** A call's step. A `known` one this run has met before, a `kept` one has the result of the earlier run's step `from`. */
type Meeting = { is: 'known' | 'new'; step: Step } | { is: 'kept'; step: Step; from: string };

/**
 * The steps of one run, as its script meets them. A script that starts again makes the same calls, and is given the
 * stored results one at a time in the order in which they first arrived. So a race has the same winner, and a pool of
 * workers deals out its items in the same way.
 */
export class Replay {
  readonly steps = new Map<string, Step>();
  /** The steps that have begun and not ended. */
  readonly running = new Map<string, Step>();
  /** The calls that the script has made and not had a result for. */
  private readonly awaited = new Set<string>();
  /** An earlier run's steps that may serve a call in another branch, by their content. */
  private readonly movable = new Map<string, Step>();
  private readonly subagents = new Map<string, string>();
  /** The steps of an earlier play that this one has yet to call, but for `step`s, which are stored only as they end. */
  readonly unmet = new Map<string, Step>();
  /** How many results of work the script has been given that are this run's own, and no earlier run's. */
  freshWork = 0;
  private hasFreshStep = false;
  private lastIndex = 0;
  private lastOrder = 0;

  constructor(stored: Iterable<Step>) {
    for (const step of stored) {
      this.put(step);
      if (step.index !== undefined && step.kind !== 'step') this.unmet.set(step.id, step);
    }
  }

  /** Takes in a step as it now is. */
  put(step: Step): void {
    this.steps.set(step.id, step);
    if (step.state === 'running') this.running.set(step.id, step);
    else this.running.delete(step.id);
    if (step.index === undefined && step.is_unique) this.movable.set(step.content, step);
    if (step.index !== undefined && step.handle && step.subagent_id) this.subagents.set(step.handle, step.subagent_id);
    this.lastIndex = Math.max(this.lastIndex, step.index ?? 0);
  }

  /** The earlier run's step whose result would serve this call. */
  keptFor({ id, content, kind, handle }: ScriptCall): Step | undefined {
    const earlier = this.steps.get(id) ?? this.movable.get(content);
    if (!earlier || earlier.index !== undefined) return undefined;
    // A sleep beside or after a step that runs again is that step's timeout, or the pause before the next try.
    if (kind === 'sleep' && this.hasFreshStep) return undefined;
    // A later step of a conversation holds only in the conversation that had it.
    return handle && !handle.isNew && earlier.subagent_id !== this.subagentOf(handle.id) ? undefined : earlier;
  }

  /** Forgets an earlier run's step, so that its call is made anew. */
  giveUp({ id, content }: Step): void {
    this.movable.delete(content);
    this.steps.delete(id);
  }

  /** Notes a call, and gives its step. The caller stores one that is not `known`, and then `put`s it. */
  meet(call: ScriptCall, now: number): Meeting {
    const { id, content, kind, label, phase, branch, handle } = call;
    const [stored, earlier] = [this.steps.get(id), this.keptFor(call)];
    this.awaited.add(id);
    this.unmet.delete(id);
    this.hasFreshStep ||= !earlier && !stored?.is_kept && kind !== 'workflow';
    if (stored?.index !== undefined) return { is: 'known', step: stored };
    for (const step of [earlier, stored]) if (step) this.giveUp(step);
    const met = {
      id,
      content,
      kind,
      label,
      phase,
      branch,
      handle: handle?.id,
      index: ++this.lastIndex,
      after: this.lastOrder,
    };
    if (earlier) return { is: 'kept', step: { ...earlier, ...met }, from: earlier.id };
    return { is: 'new', step: { ...met, state: 'running', started_at: now } };
  }

  /**
   * The stored step that this new call comes in the place of, if the script has gone another way than before. Calls are
   * stored in the order made, so a true replay makes all the stored ones first. Only a `step` or a timer may have been lost.
   */
  displacedBy({ kind, branch }: Step): Step | undefined {
    if (kind === 'step' || kind === 'sleep') return undefined;
    return stepsBegun(this.unmet.values()).find((step) => step.branch === branch);
  }

  /** Takes in a result that the script has taken by itself, and gives its step, unless that has a result already. */
  addOwn({ json: _json, ...own }: OwnResult, order: number, metAs?: number): Step | undefined {
    const known = this.steps.get(own.id);
    if (known?.order !== undefined) return undefined;
    const index = known?.index ?? metAs ?? ++this.lastIndex;
    const step: Step = { ...own, kind: 'step', index, after: order - 1, state: 'completed', order };
    this.awaited.delete(own.id);
    this.hasFreshStep = true;
    this.freshWork++;
    this.lastOrder = order;
    this.put(step);
    return step;
  }

  /** The script no longer waits for this call. */
  forget(id: string): void {
    this.awaited.delete(id);
  }

  /** The step whose result the script gets next, if any has one. */
  takeNext(): Step | undefined {
    let next: Step | undefined;
    for (const id of this.awaited) {
      const step = this.steps.get(id);
      if (step?.order !== undefined && step.order < (next?.order ?? Number.POSITIVE_INFINITY)) next = step;
    }
    if (next) this.awaited.delete(next.id);
    if (next && !next.is_kept && WORK.includes(next.kind)) this.freshWork++;
    this.lastOrder = Math.max(this.lastOrder, next?.order ?? 0);
    return next;
  }

  subagentOf(handle: string): string | undefined {
    return this.subagents.get(handle);
  }
}
