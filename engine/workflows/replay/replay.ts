import type { OwnResult, ScriptCall, Step } from '../../model/index.ts';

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
  private lastIndex = 0;
  private lastOrder = 0;

  constructor(stored: Iterable<Step>) {
    for (const step of stored) this.put(step);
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

  /**
   * Notes a call, and gives its step. A `known` one this run has met before, a `kept` one takes the result of the earlier
   * run's step `from`, and a `new` one has to be started. The caller stores the last two, and then `put`s them.
   */
  meet(call: ScriptCall, now: number): { is: 'known' | 'new'; step: Step } | { is: 'kept'; step: Step; from: string } {
    this.awaited.add(call.id);
    const stored = this.steps.get(call.id);
    if (stored?.index !== undefined) return { is: 'known', step: stored };
    const { id, content, kind, label, phase, handle } = call;
    const met = { id, content, kind, label, phase, handle: handle?.id, index: ++this.lastIndex, after: this.lastOrder };
    const earlier = stored ?? this.movable.get(content);
    // A later step of a conversation holds only in the conversation that had it.
    if (!earlier || (handle && !handle.isNew && earlier.subagent_id !== this.subagentOf(handle.id)))
      return { is: 'new', step: { ...met, state: 'running', started_at: now } };
    this.movable.delete(content);
    this.steps.delete(earlier.id);
    return { is: 'kept', step: { ...earlier, ...met }, from: earlier.id };
  }

  /** Takes in a result that the script has taken by itself, and gives its step, unless that has a result already. */
  addOwn({ json: _json, ...own }: OwnResult, order: number, metAs?: number): Step | undefined {
    const known = this.steps.get(own.id);
    if (known?.order !== undefined) return undefined;
    const index = known?.index ?? metAs ?? ++this.lastIndex;
    const step: Step = { ...own, kind: 'step', index, after: order - 1, state: 'completed', order };
    this.awaited.delete(own.id);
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
    this.lastOrder = Math.max(this.lastOrder, next?.order ?? 0);
    return next;
  }

  subagentOf(handle: string): string | undefined {
    return this.subagents.get(handle);
  }
}
