import { Wakeup } from '../../engine/base/index.ts';
import type { StoreEvent } from '../../engine/model/index.ts';

/** Wakes a processor when someone else has changed its job. */
export class JobWatch {
  readonly wakeup = new Wakeup();
  private changed = false;

  constructor(readonly jobId: string) {}

  readonly onEvent = (event: StoreEvent): void => {
    if (event.type !== 'gap' && (event.type !== 'control' || event.job_id !== this.jobId)) return;
    this.changed = true;
    this.wakeup.ring();
  };

  /** Whether the job may have changed since the last call. */
  takeChange(): boolean {
    const { changed } = this;
    this.changed = false;
    return changed;
  }
}
