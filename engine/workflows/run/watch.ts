import { Wakeup } from '../../base/index.ts';
import { isFinal, type Job, type StoreEvent, type WorkflowJob } from '../../model/index.ts';
import { keys, type Store } from '../../store/index.ts';

/** Follows what a run's unfinished steps wait for, so that only the records which have changed are read. */
export class StepWatch {
  readonly wakeup = new Wakeup();
  /** The jobs of the unfinished steps, as last read. */
  readonly jobs = new Map<string, Job>();
  private readonly followed = new Set<string>();
  private readonly changed = new Set<string>();
  private hasRunChanged = true;

  constructor(private readonly run: Pick<WorkflowJob, 'id' | 'session_id'>) {}

  readonly onEvent = (event: StoreEvent): void => {
    if (event.type === 'job' && this.followed.has(event.job_id)) this.changed.add(event.job_id);
    else if (event.type === 'control' && event.job_id === this.run.id) this.hasRunChanged = true;
    else if (event.type === 'choice' && event.session_id === this.run.session_id) this.hasRunChanged = true;
    else if (event.type === 'gap') {
      this.hasRunChanged = true;
      for (const id of this.followed) this.changed.add(id);
    } else return;
    this.wakeup.ring();
  };

  follow(jobId: string): void {
    this.followed.add(jobId);
    this.changed.add(jobId);
  }

  /** The run's record, if someone else may have changed it since the last call. */
  async changedRun(store: Store): Promise<WorkflowJob | undefined> {
    if (!this.hasRunChanged) return undefined;
    this.hasRunChanged = false;
    return store.require(keys.run(this.run.id));
  }

  /** The jobs that have ended since the last call. */
  async endedJobs(store: Store): Promise<Job[]> {
    const ids = [...this.changed];
    this.changed.clear();
    const jobs = await store.readAll(ids.map(keys.job));
    for (const job of jobs) {
      if (isFinal(job.state)) for (const set of [this.followed, this.changed, this.jobs]) set.delete(job.id);
      else this.jobs.set(job.id, job);
    }
    return jobs.filter(({ state }) => isFinal(state));
  }
}
