import { setMaxListeners } from 'node:events';
import { forbidden } from '../../base/index.ts';
import { raiseChoice } from '../../core/index.ts';
import { type Caller, type ScriptCall, type ScriptLink, type Step, stepName } from '../../model/index.ts';
import { type CheckedCall, checkCall, refusedBy } from '../calls/check.ts';
import { CannotGoOn, checkConfined } from '../replay/play.ts';
import type { Replay } from '../replay/replay.ts';
import { findWorkflow } from '../source/catalog.ts';
import type { RunChange } from './change.ts';
import { applyStep, diffStep, discardStep, type Effect } from './effects.ts';
import { Inheritance } from './inheritance.ts';
import { JobSteps } from './job-steps.ts';
import { awaitPlan, startPlan } from './plan-step.ts';
import { readProgram, storeProgram } from './records.ts';
import type { StepWatch } from './watch.ts';
import type { RunWriter } from './writer.ts';

/** Starts the steps that a script asks for, and takes up those that were under way when it was last played. */

/** The outcome of a step that is no job, waiting to be stored. */
export interface Arrival extends Effect {
  step: Step;
  at: number;
}

export class StepStarter {
  readonly arrivals: Arrival[] = [];
  /** The steps whose functions are running in the script's process. */
  readonly performing = new Map<string, Step>();
  readonly jobSteps: JobSteps;
  /** The contents of the `step`s that were stored when the play began. The script runs any other unbidden. */
  readonly stored: Set<string>;
  private readonly inheritance: Inheritance;
  private readonly ended = new AbortController();
  private readonly effects = new Set<Promise<void>>();
  /** Steps on worktrees run one at a time, since they share the user's checkout. */
  private worktreeLine: Promise<unknown> = Promise.resolve();
  /** An error of Squad's own that an effect has met. */
  private fault?: { error: unknown };

  constructor(
    private readonly writer: RunWriter,
    private readonly replay: Replay,
    private readonly caller: Caller,
    private readonly link: ScriptLink,
    private readonly watch: StepWatch,
  ) {
    this.jobSteps = new JobSteps(writer, caller);
    this.inheritance = new Inheritance(writer, replay);
    this.stored = new Set([...replay.steps.values()].flatMap(({ kind, content }) => (kind === 'step' ? content : [])));
    setMaxListeners(0, this.ended.signal);
  }

  async meet(call: ScriptCall): Promise<void> {
    const { writer, replay } = this;
    await this.inheritance.review(call);
    const met = replay.meet(call, writer.engine.now());
    if (met.is === 'kept') return this.inheritance.keep(met.step, met.from);
    const displaced = met.is === 'new' && replay.displacedBy(met.step);
    if (displaced)
      throw new CannotGoOn(
        `Played again, the workflow called ${stepName(call)} where it had called ${stepName(displaced)}, so it was stopped before it did work twice.`,
        'Read files, the network and whatever else may change inside step().',
      );
    const isResumed = met.is === 'known';
    if (isResumed && (met.step.state !== 'running' || met.step.job_id || ['ask', 'sleep'].includes(call.kind))) return;
    const step = { ...met.step, subagent_id: call.handle && replay.subagentOf(call.handle.id) };
    const notices: string[] = [];
    try {
      await this.start(step, call, await checkCall(call, notices), notices, isResumed);
    } catch (error) {
      const outcome = refusedBy(error);
      await writer.change(async (change) => {
        await change.countUsage();
        change.finish(replay.running.get(step.id) ?? step, outcome);
      });
    }
    const jobId = replay.running.get(step.id)?.job_id;
    if (jobId) this.watch.follow(jobId);
  }

  /** Takes the outcomes that have arrived. */
  takeArrivals(): Arrival[] {
    if (this.fault) throw this.fault.error;
    return this.arrivals.splice(0);
  }

  /** Ends the waits of its effects, and returns once none of them can change anything more. */
  async close(): Promise<void> {
    this.ended.abort();
    await Promise.all(this.effects);
  }

  private async start(
    step: Step,
    call: ScriptCall,
    checked: CheckedCall,
    notices: string[],
    isResumed: boolean,
  ): Promise<void> {
    const { writer, caller, jobSteps } = this;
    const { engine, run } = writer;
    const { signal } = this.ended;
    const begin = (more: (change: RunChange) => Partial<Step> = () => ({})) =>
      writer.change((change) => {
        change.notice(notices);
        change.put({ ...step, ...more(change) });
      });
    switch (checked.kind) {
      case 'step':
        this.performing.set(step.id, step);
        return this.stored.has(step.content) ? this.link.send({ type: 'perform', id: step.id }) : undefined;
      case 'agent':
      case 'send':
      case 'subagent':
        return jobSteps.startTurn(step, call.form, checked.who, checked.turn, notices);
      case 'sh':
        return jobSteps.startCommand(step, checked, notices);
      case 'sleep':
        return begin(({ tx }) => ({ until: tx.now + checked.ms }));
      case 'ask': {
        const options = [...new Set(checked.options)].map((id) => ({ id, label: id }));
        return begin(({ tx, run }) => ({
          choice_id: raiseChoice(tx, run, {
            kind: 'question',
            question: checked.question,
            options,
            workflow: run.workflow.name,
          }).id,
          until: checked.timeout && tx.now + checked.timeout,
        }));
      }
      case 'workflow':
        return this.loadChild(step, checked.ref);
      case 'clis':
        await begin();
        return this.follow(
          step,
          jobSteps.casting.usableClis(checked.names).then((names) => ({ outcome: { json: JSON.stringify(names) } })),
        );
      case 'plan': {
        this.checkMayWrite('add a plan');
        const plan = await startPlan(engine, caller, run, {
          spec: checked.spec,
          resumed: isResumed ? step : undefined,
          begin: (facts) => begin(() => facts),
        });
        await writer.change((change) => change.notice(plan.notices));
        const begun = { ...step, ...plan.facts };
        return this.follow(begun, awaitPlan(engine, begun, signal));
      }
      default: {
        if (checked.kind === 'apply') this.checkMayWrite('apply work');
        await begin();
        const effect = this.worktreeLine.then(async () => {
          signal.throwIfAborted();
          if (checked.kind === 'discard') return discardStep(engine, step, signal);
          const owner = await jobSteps.ownerOf(step);
          return checked.kind === 'apply' ? applyStep(engine, caller, owner, checked) : diffStep(engine, caller, owner);
        });
        this.worktreeLine = effect.catch(() => {});
        return this.follow(step, effect);
      }
    }
  }

  private follow(step: Step, effect: Promise<Effect>): void {
    const followed = effect
      .catch((error): Effect => ({ outcome: refusedBy(error) }))
      .then((done) => {
        // The wait for a plan ends early when the run does, and has no result then.
        if (!this.ended.signal.aborted || step.kind !== 'plan')
          this.arrivals.push({ ...done, step, at: this.writer.engine.now() });
      })
      .catch((error) => {
        if (!this.ended.signal.aborted) this.fault = { error };
      })
      .finally(() => {
        this.effects.delete(followed);
        this.watch.wakeup.ring();
      });
    this.effects.add(followed);
  }

  /** The result of a call of `workflow()` is the hash of a program, which is stored with it. */
  private async loadChild(step: Step, ref: string): Promise<void> {
    const { engine, run } = this.writer;
    const program = Object.hasOwn(run.children, ref)
      ? await readProgram(engine.store, run, run.children[ref] ?? '')
      : (await findWorkflow(engine, this.caller, ref)).program;
    checkConfined(this.link, program);
    await this.writer.change((change) => {
      storeProgram(change.tx, run.session_id, program);
      change.finish(step, { json: JSON.stringify(program.hash) });
    });
  }

  private checkMayWrite(action: string): void {
    if (this.writer.run.level === 'readonly')
      throw forbidden(`The run is read-only, so it may not ${action}.`, 'A person can run it with a wider profile.');
  }
}
