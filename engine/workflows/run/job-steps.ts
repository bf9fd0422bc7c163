/** The steps that are jobs: a subagent's turns, and commands. Each is stored in one transaction with its job. */

import { MAX_STREAM_CHARS, type Problem, SquadError, stepTo } from '../../base/index.ts';
import { commandOutput, storeCommand } from '../../commands/index.ts';
import { type Config, readEnvironment } from '../../config/index.ts';
import { addToMailbox, newSubagentJob, type Transaction, withOwnEnvironment } from '../../core/index.ts';
import {
  type Budget,
  type Caller,
  existingDirectory,
  hasChanges,
  hasSubagent,
  type Job,
  jobSettingsOf,
  type Parent,
  type Program,
  type Step,
  type StepOutcome,
  type Subagent,
  type SubagentJob,
  stepName,
  type WorkflowJob,
} from '../../model/index.ts';
import { keys, type Store } from '../../store/index.ts';
import {
  acceptClose,
  acceptTurn,
  bringEnvironment,
  checkDirectory,
  checkRequest,
  configFor,
  createSubagents,
  findOwner,
  guardSend,
  keepToCeiling,
  outputInvalid,
  readOutput,
  type Snapshots,
  storeSubagent,
  type TurnRequest,
  turnRequest,
  type WorktreeOwner,
} from '../../turns/index.ts';
import { Casting } from '../calls/casting.ts';
import { type CheckedCall, type TurnCall, tooManyAgents } from '../calls/check.ts';
import type { OptionsOf } from '../calls/options.ts';
import type { Replay } from '../replay/replay.ts';
import type { RunChange } from './change.ts';
import { noteWorktreeEdits } from './effects.ts';
import type { RunWriter } from './writer.ts';

export class JobSteps {
  readonly casting: Casting;
  /** Worktrees that are asked for together start from the same snapshot. */
  private readonly snapshots: Snapshots = new Map();

  constructor(
    private readonly writer: RunWriter,
    private readonly caller: Caller,
  ) {
    this.casting = new Casting(writer.engine, caller, writer.run.cli);
  }

  /** The script has been given a result, so the checkout may have changed. */
  forgetSnapshots(): void {
    this.snapshots.clear();
  }

  /** Gives a subagent a turn. A step without a `subagent_id` makes the subagent, and one without a turn only does that. */
  async startTurn(
    step: Step,
    form: Program['form'],
    who: OptionsOf<'subagent'>,
    turn: TurnCall | undefined,
    notices: string[],
  ) {
    const { writer, caller } = this;
    const { engine, run } = writer;
    if (turn && run.counts.agents >= run.max_agents) throw tooManyAgents(run.max_agents);
    const begun: Step = { ...step, may_be_empty: (form === 'script' && turn && !turn.schema) || undefined };
    const accept = async (change: RunChange, subagent: Subagent, request: TurnRequest, more: string[]) => {
      const { tx } = change;
      const asked = { ...request, notices: more, parent: parentOf(run, step) };
      const job = turn
        ? await acceptTurn(tx, subagent, asked)
        : await addToMailbox(tx, subagent, { ...newSubagentJob(tx, subagent, asked), kind: 'spawn' });
      if (turn) change.run.counts.agents++;
      change.notice([...notices, ...more]);
      change.put({ ...begun, job_id: job.id, subagent_id: subagent.id });
    };

    if (step.subagent_id) {
      const known = await this.subagentOf(step);
      const config = configFor(engine, caller, known);
      const request = await this.requestFor(step, config, known.setup.cli, turn);
      const environment = bringEnvironment(engine, caller, config, known);
      return writer.change(async (change) => {
        const subagent = await change.tx.require(keys.subagent(known.id));
        const lowered = keepToCeiling(config, { ...caller, isPerson: run.profile?.is_granted }, subagent);
        await accept(change, subagent, { ...request, environment }, [...lowered, ...guardSend(subagent, false)]);
      });
    }

    const options = await this.casting.cast(who, form, notices);
    const alias = options.alias ?? aliasOf(run, step);
    const checked = await checkRequest(
      engine,
      caller,
      { ...options, alias, session_id: run.session_id },
      this.snapshots,
    );
    const request = await this.requestFor(step, checked.config, checked.spec.setup.cli, turn);
    await writer.committing(() =>
      createSubagents(engine, caller, [checked], (tx, { subagent, roleText, notices: ofDraft }) =>
        writer.within(tx, async (change) => {
          await freeAliasOfEarlierRun(tx, run, alias);
          await storeSubagent(tx, subagent, roleText);
          await accept(change, subagent, request, ofDraft);
        }),
      ),
    );
  }

  async startCommand(
    step: Step,
    { command, cwd: given = '.', timeout, rerun }: CheckedCall & { kind: 'sh' },
    notices: string[],
  ) {
    const { writer, caller } = this;
    const { engine, run } = writer;
    const base = step.handle ? (await this.ownerOf(step)).cwd : run.cwd;
    const cwd = existingDirectory({ ...caller, cwd: base }, given);
    if (run.level === 'workspace') checkDirectory(engine.home, caller, cwd, undefined);
    const timeout_ms = timeout ?? run.settings.timeout_ms;
    const order = { command, about: command, cwd, level: run.level, rerun, timeout_ms, parent: parentOf(run, step) };
    const env = { shared: readEnvironment(engine.home, run.id) ?? {}, providers: {} };
    await withOwnEnvironment(engine.home, env, (id) =>
      writer.change(async (change) => {
        change.notice(notices);
        change.put({ ...step, job_id: id });
        return storeCommand(change.tx, id, { id: run.session_id, scopes: run.scopes }, order);
      }),
    );
  }

  /** Looks at the worktree in which this job has run a command, if it did. One that is gone stays as recorded. */
  async noteEditsOf({ parent }: Job, replay: Replay): Promise<void> {
    const step = parent?.kind === 'workflow' ? replay.running.get(parent.step) : undefined;
    if (step?.kind !== 'sh' || !step.handle) return;
    await this.ownerOf(step)
      .then((owner) => noteWorktreeEdits(this.writer.engine, this.caller, owner))
      .catch(() => {});
  }

  /** The subagent of a handle's step, which must have a worktree. */
  async ownerOf(step: Step): Promise<WorktreeOwner> {
    const { id, session_id } = await this.subagentOf(step);
    return findOwner(this.writer.engine, this.caller, { subagent_id: id, session_id });
  }

  private async subagentOf({ subagent_id }: Step): Promise<Subagent> {
    const subagent = subagent_id && (await this.writer.engine.store.read(keys.subagent(subagent_id)));
    if (subagent) return subagent;
    throw new SquadError('subagent_not_found', 'Its subagent did not start.', 'See the step before it.');
  }

  private async requestFor(step: Step, config: Config, cli: string, turn: TurnCall | undefined): Promise<TurnRequest> {
    const { engine, run } = this.writer;
    const budget = sessionBudgetOf(run);
    if (!turn) return { about: step.label, settings: { ...jobSettingsOf(config), budget } };
    const { timeout, hard_timeout_ms = timeout, images, checks, rounds } = turn.options;
    const options = { hard_timeout_ms, images, checks, rounds };
    const request = await turnRequest(engine, this.caller, { config, cli }, turn.prompt, options);
    return { ...request, schema: turn.schema, settings: { ...request.settings, budget } };
  }
}

/** Stores what has come of a step's job, which has ended. */
export async function finishJobStep(change: RunChange, begun: Step, job: Job): Promise<void> {
  const step = withJobFacts(begun, job);
  change.finish(step, await outcomeOfJob(change.tx.store, step, job));
  if (job.kind === 'command') change.notice(job.notices.map((notice) => `${stepName(step)}: ${notice}`));
  if (job.kind === 'command' && job.rerun && job.runs > 1)
    change.notice([`A crash cut ${stepName(step)} off, and it was run again.`]);
  if (step.kind === 'agent' && hasSubagent(job)) await settleWorktree(change, step, job);
}

export function withJobFacts(step: Step, job: Job | undefined): Step {
  return job && hasSubagent(job) ? { ...step, cli: job.cli, usage: job.usage } : step;
}

async function outcomeOfJob(store: Store, { may_be_empty }: Step, job: Job): Promise<StepOutcome> {
  const gives = (value: unknown, is_unwell = false) => ({ json: JSON.stringify(value), is_unwell });
  if (job.kind === 'command' && job.exit_code !== undefined) {
    const { stdout, stderr } = await commandOutput(store, job);
    // The cut never splits a character, and so may come one short.
    const truncated = Math.max(stdout.length, stderr.length) >= MAX_STREAM_CHARS - 1 || undefined;
    return gives({ code: job.exit_code, stdout, stderr, truncated }, job.exit_code !== 0);
  }
  if (may_be_empty && job.error?.code === 'empty_reply') return gives('', true);
  if (job.state !== 'completed') {
    const cancelled: Problem = { code: 'step_cancelled', message: `${job.id} was cancelled: ${job.reason}.`, hint: '' };
    return { error: job.error ?? cancelled };
  }
  if (job.kind !== 'turn') return {};
  const reply = await store.text(job.reply_id ?? '');
  if (!job.schema) return gives(reply);
  const read = await readOutput(reply, await store.text(job.id));
  return 'output' in read ? gives(read.output) : { error: outputInvalid(job, read.faults) };
}

/** Removes the worktree of a single call if it is unchanged. Any other waits for the user, since the script cannot reach it. */
async function settleWorktree(change: RunChange, step: Step, { subagent_id }: SubagentJob): Promise<void> {
  const subagent = await change.tx.require(keys.subagent(subagent_id));
  const { worktree, alias, mailbox } = subagent;
  if (!worktree || worktree.fate || mailbox.length > 0) return;
  if (hasChanges(worktree) || worktree.unsaved) {
    const apply = stepTo('subagents.apply', { alias });
    return change.notice([`The changes of ${stepName(step)} wait in its worktree. ${apply} takes them.`]);
  }
  worktree.fate = 'discarded';
  await acceptClose(change.tx, subagent);
}

function parentOf({ id }: WorkflowJob, step: Step): Parent {
  return { kind: 'workflow', id, step: step.id };
}

/** It begins with the step's label, so that a question or a worktree says whose it is. The rest makes it unique. */
function aliasOf({ id }: WorkflowJob, { label, index }: Step): string {
  const stem = [...label.replace(/[^\p{L}\p{N}]+/gu, '-')].slice(0, 24).join('').replace(/^-|-$/g, '');
  return `${stem || 'step'}-${id.slice(4, 9)}-${index}`;
}

/** Closes the subagent that had this alias in a run that is being repeated. Its worktree stays. */
async function freeAliasOfEarlierRun(tx: Transaction, run: WorkflowJob, alias: string): Promise<void> {
  const holderId = run.retry_of && (await tx.read(keys.alias(run.session_id, alias)));
  const holder = holderId && (await tx.require(keys.subagent(holderId)));
  if (holder && !holder.closed_at && holder.created_at < run.created_at) await acceptClose(tx, holder);
}

/** The run's budget as a limit on its session, which is how the jobs of its steps are held to it. */
function sessionBudgetOf({ budget, spent_before: before }: WorkflowJob): Budget | undefined {
  const plus = (limit: number | undefined, spent = 0) => (limit === undefined ? undefined : limit + spent);
  if (Object.values(budget).every((limit) => limit === undefined)) return undefined;
  return {
    cost_usd: plus(budget.cost_usd, before.cost_usd),
    tokens: plus(budget.tokens, before.input_tokens + before.output_tokens),
    output_tokens: plus(budget.output_tokens, before.output_tokens),
  };
}
