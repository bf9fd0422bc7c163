import { randomUUID } from 'node:crypto';
import { formatDuration, SquadError, Wakeup } from '../base/index.ts';
import type { Engine } from '../core/index.ts';
import {
  type Caller,
  type Handover,
  type Program,
  type ScriptCall,
  type ScriptLaunch,
  type ScriptLink,
  type Step,
  type StepOutcome,
  stepName,
  stepsBegun,
} from '../model/index.ts';
import type { RunDraft } from './accept.ts';
import { Casting } from './calls/casting.ts';
import { type CheckedCall, checkCall, outcomeOfFunction, refusedBy, tooManyAgents } from './calls/check.ts';
import { MadeUpReplies } from './calls/made-up.ts';
import { checkConfined, play, type Stage } from './replay/play.ts';
import { Replay } from './replay/replay.ts';
import { noticesOfRun, problemOfRun } from './replay/verdict.ts';
import { findWorkflow } from './source/catalog.ts';
import { withPlace } from './source/place.ts';

/** Plays a workflow with nothing real behind its steps, and with time skipped: for a dry run, and for a user's tests. */

export interface Rehearsal
  extends Pick<RunDraft, 'program' | 'children' | 'args' | 'seed' | 'clock_start' | 'earlier'> {
  place: Pick<ScriptLaunch, 'cwd' | 'env' | 'level'>;
  /** A module may be loaded where no sandbox can run. The functions of its `step`s are then passed over. */
  mayGoUnconfined?: boolean;
  /** Finds the workflows that are called by a name which the script works out. */
  asker: Pick<Caller, 'cwd' | 'env'>;
  maxAgents: number;
  maxTokens?: number;
  /** Gives a step's outcome, or undefined to have one made up. It may refuse the call by throwing. */
  answer(call: CheckedCall, step: Step, notices: string[]): Promise<StepOutcome | undefined>;
  signal?: AbortSignal;
}

export interface RehearsedStep extends Step {
  /** Its whole prompt, command or question. */
  text?: string;
}

/** A made-up reply uses a share of `--max-tokens`, so that a loop which watches the budget comes to an end. */
const CALLS_IN_BUDGET = 10;
/** How long a rehearsal waits for a script's own code. */
const PATIENCE_MS = 60_000;

export async function rehearse(host: Pick<Engine, 'home' | 'ports'>, rehearsal: Rehearsal) {
  const { program, args, seed, clock_start, place, earlier, maxTokens } = rehearsal;
  const launch: ScriptLaunch = { ...place, marks: [randomUUID(), 'dry'], writable: [], form: program.form };
  const link = await host.ports.workflows.launch(host.home, launch);
  try {
    const isUnconfined = link.lack !== undefined && rehearsal.mayGoUnconfined === true;
    if (isUnconfined) link.lack = undefined;
    const answer: Rehearsal['answer'] = async (call, step, notices) => {
      if (!isUnconfined || call.kind !== 'step') return rehearsal.answer(call, step, notices);
      notices.push('No sandbox can run here, so each step() was passed over and gave null.');
      return { json: 'null' };
    };
    const replay = new Replay(earlier?.steps ?? []);
    const stage = new MadeUpStage(host, { ...rehearsal, answer }, link, replay);
    const ending = await play(link, { program, args, seed, now: clock_start, total: maxTokens }, replay, stage);
    if (ending.how === 'lost') throw new Error(`the workflow's process was killed: ${ending.message}`);
    const steps: RehearsedStep[] = stepsBegun(replay.steps.values());
    const played = { ending, steps, programs: stage.programs, unmet: [] };
    const problem = problemOfRun(played);
    if (ending.how === 'refused' && problem) throw new SquadError(problem.code, problem.message, problem.hint);
    return {
      problem,
      output: ending.how === 'returned' && ending.json !== undefined ? (JSON.parse(ending.json) as unknown) : undefined,
      steps: steps.map((step): RehearsedStep => (step.state === 'running' ? { ...step, state: 'cancelled' } : step)),
      lines: stage.lines,
      notices: [...new Set([...stage.notices, ...noticesOfRun(played, problem)])],
      skippedMs: stage.now - stage.began,
    };
  } finally {
    await link.close();
  }
}

class MadeUpStage implements Stage {
  readonly programs: Map<string, Program>;
  readonly lines: string[] = [];
  readonly notices: string[] = [];
  readonly began: number;
  now: number;
  private readonly results: Map<string, string | undefined>;
  private readonly replies = new MadeUpReplies();
  private readonly wakeup = new Wakeup();
  private order: number;
  private agents = 0;
  private fault?: { error: unknown };

  constructor(
    private readonly host: Pick<Engine, 'home' | 'ports'>,
    private readonly rehearsal: Rehearsal,
    private readonly link: ScriptLink,
    private readonly replay: Replay,
  ) {
    const { program, clock_start, earlier, signal } = rehearsal;
    this.programs = new Map([[program.hash, program]]);
    this.results = new Map(Object.entries(earlier?.results ?? {}));
    this.order = earlier?.run.counts.results ?? 0;
    this.began = earlier?.run.finished_at ?? clock_start;
    this.now = this.began;
    link.onEvent(this.wakeup.ring);
    signal?.addEventListener('abort', this.wakeup.ring, { once: true });
  }

  async hear(event: Parameters<Stage['hear']>[0]): Promise<void> {
    const { replay, programs } = this;
    if (event.type === 'call') return this.meet(event.call);
    if (event.type === 'line')
      return void this.lines.push(
        event.stack ? withPlace({ message: event.text, stack: event.stack }, programs) : event.text,
      );
    // It has no journal here to take a result by, and no rerun to tell of an unfit one.
    if (event.type === 'own' || event.type === 'unfit') return;
    const step = replay.running.get(event.id);
    if (event.type === 'drop') {
      replay.forget(event.id);
      if (step) replay.put({ ...step, state: 'cancelled' });
    } else if (step && event.thrown && this.rehearsal.place.level === 'nothing') {
      const cause = withPlace(event.thrown, programs);
      this.notices.push(
        `${stepName(step)} gave null, since it can neither write nor connect in a dry run. It threw: ${cause}`,
      );
      this.finish(step, { json: 'null' });
    } else if (step) this.finish(step, outcomeOfFunction(event, programs));
  }

  async catchUp(): Promise<void> {
    if (this.fault) throw this.fault.error;
    if (this.rehearsal.signal?.aborted)
      throw new SquadError('send_timeout', 'The dry run was stopped.', 'Run it again.');
  }

  async handoverOf({ id, kind, error, spent, finished_at = 0 }: Step): Promise<Handover> {
    const json = error ? undefined : this.results.get(id);
    const program = kind === 'workflow' && json ? this.programs.get(JSON.parse(json)) : undefined;
    return { type: 'result', id, json, error, spent, now: finished_at, program };
  }

  /** Time passes only when nothing else can happen, and then at once. */
  async wait(isSettled: boolean): Promise<void> {
    const running = [...this.replay.running.values()];
    const [first] = running.sort((a, b) => (a.until ?? 0) - (b.until ?? 0));
    if (isSettled && first?.until !== undefined) {
      this.now = Math.max(this.now, first.until);
      return this.finish(first, {});
    }
    const since = performance.now();
    await this.wakeup.next(PATIENCE_MS);
    if (performance.now() - since < PATIENCE_MS - 10) return;
    const message = `The workflow waited ${formatDuration(PATIENCE_MS)} for ${first ? stepName(first) : 'its own code'}.`;
    throw new SquadError('send_timeout', message, 'Do long work with sh(), which is only pretended here.');
  }

  private async meet(call: ScriptCall): Promise<void> {
    const { replay } = this;
    const met = replay.meet(call, this.now);
    if (met.is === 'kept') this.results.set(met.step.id, this.results.get(met.from));
    if (met.is === 'kept' && call.kind !== 'workflow') return replay.put(met.step);
    const subagent_id = call.handle && (replay.subagentOf(call.handle.id) ?? call.handle.id);
    const step: RehearsedStep = { ...met.step, state: 'running', order: undefined, subagent_id };
    replay.put(step);
    try {
      const checked = await checkCall(call, this.notices);
      if (checked.kind === 'sleep') return replay.put({ ...step, until: this.now + checked.ms });
      if ('who' in checked && checked.turn && ++this.agents > this.rehearsal.maxAgents)
        throw tooManyAgents(this.rehearsal.maxAgents);
      step.text =
        'who' in checked
          ? checked.turn?.prompt
          : checked.kind === 'sh'
            ? checked.command
            : checked.kind === 'ask'
              ? checked.question
              : undefined;
      step.cli = 'who' in checked ? checked.who.cli : undefined;
      if (checked.kind === 'workflow') return this.finish(step, await this.childOf(checked.ref));
      // An answer may take its time, which is how a test decides who wins a race.
      void this.answer(checked, step).catch((error) => {
        this.fault = { error };
        this.wakeup.ring();
      });
    } catch (error) {
      this.finish(step, refusedBy(error));
    }
  }

  private async answer(call: CheckedCall, step: Step): Promise<void> {
    const given = await this.rehearsal.answer(call, step, this.notices).catch(refusedBy);
    if (!given && call.kind === 'step') return this.link.send({ type: 'perform', id: step.id });
    this.finish(step, given ?? (await this.replies.forCall(call, step).catch(refusedBy)));
    this.wakeup.ring();
  }

  private async childOf(ref: string): Promise<StepOutcome> {
    const { children, asker } = this.rehearsal;
    const program = children.get(ref) ?? (await findWorkflow(this.host, asker, ref)).program;
    checkConfined(this.link, program);
    this.programs.set(program.hash, program);
    return { json: JSON.stringify(program.hash) };
  }

  private finish(step: Step, outcome: StepOutcome): void {
    const { error } = outcome;
    this.results.set(step.id, error ? undefined : outcome.json);
    this.replay.put({
      ...step,
      state: error ? 'failed' : 'completed',
      error,
      order: ++this.order,
      spent: this.agents * Math.ceil((this.rehearsal.maxTokens ?? 0) / CALLS_IN_BUDGET),
      finished_at: this.now,
    });
  }
}

/** Plays a draft as a dry run. The names in its calls are checked, and a `step`'s function can change nothing. */
export function dryRun(engine: Engine, caller: Caller, draft: RunDraft) {
  const { cwd, env, level, cli, max_agents, budget } = draft.terms;
  const asker = { cwd, env: caller.env };
  const casting = new Casting(engine, asker, cli);
  return rehearse(engine, {
    ...draft,
    asker,
    place: { cwd, env: env.shared, level: 'nothing' },
    mayGoUnconfined: level === 'full',
    maxAgents: max_agents,
    maxTokens: budget.output_tokens,
    signal: caller.signal,
    async answer(call, step) {
      if ('who' in call) step.cli = casting.read(call.who).cli?.name;
      const names = call.kind === 'clis' && casting.namedClis(call.names);
      return names ? { json: JSON.stringify(names) } : undefined;
    },
  });
}
