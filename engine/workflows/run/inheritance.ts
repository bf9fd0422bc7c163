/** What a rerun does with the results that it has from an earlier run, as its script comes to each. */

import { stepTo } from '../../base/index.ts';
import { readEnvironment } from '../../config/index.ts';
import { type ScriptCall, type Step, stepName, WITNESSES } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import type { Replay } from '../replay/replay.ts';
import type { RunChange } from './change.ts';
import type { RunWriter } from './writer.ts';

export class Inheritance {
  /** Whether the checkout has changed in this run, as it was after so many results of fresh work. */
  private looked = { freshWork: 0, hasChanged: false };
  private hasWarned = false;

  constructor(
    private readonly writer: RunWriter,
    private readonly replay: Replay,
  ) {}

  /** Gives up a call's earlier result if work has been done again before it and has changed files, since it may not hold for those. */
  async review(call: ScriptCall): Promise<void> {
    const { writer, replay } = this;
    const earlier = !call.handle && replay.keptFor(call);
    if (!earlier || !(await this.haveFilesChanged())) return;
    if (WITNESSES.includes(call.kind)) {
      replay.giveUp(earlier);
      return writer.change((change) => this.remove(change, earlier.id));
    }
    if (call.kind !== 'agent' || this.hasWarned) return;
    this.hasWarned = true;
    const again = stepTo('workflows.rerun', { job_id: writer.run.id, from: call.id });
    const notice = `The reply of ${stepName(call)} was kept, though work before it was done again and changed files. If it should see those, use ${again}.`;
    await writer.change((change) => change.notice([notice]));
  }

  /** Stores a step with the result of the earlier run's step `from`. */
  async keep(step: Step, from: string): Promise<void> {
    const { engine, run } = this.writer;
    const results = keys.stepResults(run.id);
    const moved = from === step.id ? undefined : await engine.store.field(results, from);
    await this.writer.change((change) => {
      if (from !== step.id) this.remove(change, from);
      if (moved !== undefined) change.tx.setField(results, step.id, moved);
      change.put(step);
    });
  }

  private remove({ tx, run }: RunChange, id: string): void {
    for (const hash of [keys.stepResults(run.id), keys.steps(run.id)]) tx.removeField(hash, id);
  }

  private async haveFilesChanged(): Promise<boolean> {
    const { freshWork } = this.replay;
    if (this.looked.hasChanged || this.looked.freshWork === freshWork) return this.looked.hasChanged;
    const { engine, run } = this.writer;
    const env = readEnvironment(engine.home, run.id) ?? {};
    // If that cannot be told, they count as changed.
    const hasChanged = await engine.ports.hasChangedSince(run.cwd, env, run.created_at).catch(() => true);
    this.looked = { freshWork, hasChanged };
    return hasChanged;
  }
}
