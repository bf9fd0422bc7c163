import { digest, SquadError } from '../base/index.ts';
import { copyEnvironment } from '../config/index.ts';
import { addToMailbox, checkTakesWork, newSubagentJob, sessionUsage } from '../core/index.ts';
import {
  type Evidence,
  HOW_TO_RESOLVE,
  type JobSettings,
  newWorktree,
  overrun,
  remainder,
  resultBranch,
  type Subagent,
  type TaskRole,
  type TaskStep,
  type WorktreeCommand,
  wholeDiffFile,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import { acceptTurn, newSubagent, storeSubagent } from '../turns/index.ts';
import { type PlanChange, SQUAD, type TaskEntry } from './change.ts';
import { packetOf } from './packet.ts';
import { REPORT_FORMAT } from './report.ts';
import { reviewPrompt, VERDICT_SCHEMA } from './review.ts';

/** How many usage limits a review waits out. It then ends with no verdict, rather than hold its task for a day. */
const REVIEW_PAUSES = 3;

const CAUGHT_UP = `Whatever the plan has accepted meanwhile is now merged into your worktree, which may have left conflicts. ${HOW_TO_RESOLVE}`;

const STEPS: Record<TaskStep, (change: PlanChange, entry: TaskEntry) => Promise<void>> = {
  work,
  check,
  review,
  integrate,
};

/** Starts a step of a task. If the step is refused, by a budget for instance, the task is blocked. */
export async function startStep(change: PlanChange, entry: TaskEntry, step: TaskStep): Promise<void> {
  const spent = (step === 'work' || step === 'review') && (await overBudget(change, entry));
  if (spent)
    return change.block(entry, `${spent} Raise the budget in the plan, add it again, then reopen the task.`, step);
  try {
    await STEPS[step](change, entry);
  } catch (error) {
    if (!(error instanceof SquadError)) throw error;
    change.block(entry, error.message, step);
  }
}

async function overBudget({ tx, plan }: PlanChange, { task }: TaskEntry): Promise<string | undefined> {
  const own = overrun(task.usage, task.spec.budget);
  const shared = plan.budget && overrun(await sessionUsage(tx.store, plan.session_id), plan.budget);
  return own ? `The task has used ${own}.` : shared && `The plan has used ${shared}.`;
}

function turnSettings({ plan }: PlanChange, { task }: TaskEntry): JobSettings {
  const { budget } = task.spec;
  const timeout_ms = budget.timeout ?? plan.settings.timeout_ms;
  return { ...plan.settings, timeout_ms, budget: plan.budget, allowance: remainder(budget, task.usage) };
}

async function work(change: PlanChange, entry: TaskEntry): Promise<void> {
  const { tx, plan } = change;
  const { node, task } = entry;
  const subagent = task.subagent_id ? await authorOf(change, entry) : await createAuthor(change, entry);
  const isFirst = !task.packet_id;
  const hasNewSpec = await followNewSpec(change, subagent, task.worker);
  // A new conversation, or one that was never begun, knows nothing of the packet.
  const needsPacket = isFirst || hasNewSpec || !(subagent.conversation.established || subagent.conversation.worked);
  let message = `${task.feedback ?? 'Go on with the task.'}\n\n${REPORT_FORMAT}`;
  if (needsPacket) {
    const dependencies = await Promise.all(node.depends_on.map((id) => tx.store.require(keys.task(plan.id, id))));
    message = packetOf({ ...plan, head: subagent.worktree?.base ?? plan.head }, task, dependencies);
  }
  if (subagent.worktree?.onto) message = `${CAUGHT_UP}\n\n${message}`;
  const about = `${change.nameOf(node)}: ${isFirst ? task.spec.title : (task.feedback ?? 'go on')}`;
  const job = await acceptTurn(tx, subagent, {
    ...change.jobFields(entry),
    about,
    message,
    settings: turnSettings(change, entry),
    fresh: hasNewSpec || undefined,
  });
  await change.began(entry, 'work', job);
  change.move(entry, 'in_progress', SQUAD);
  // A conversation that takes the task over later is given the newest packet as its task.
  if (needsPacket) task.packet_id = subagent.assignment_id = job.message_id;
}

/** Updates a subagent to its task's present role. Returns true if that takes a new conversation. */
async function followNewSpec({ tx }: PlanChange, subagent: Subagent, role: TaskRole): Promise<boolean> {
  const { setup, fallback, agent, max_depth, role_id } = role;
  const [roleText, roleTextSoFar] = await Promise.all([
    role_id ? tx.store.text(role_id) : '',
    tx.store.text(subagent.id),
  ]);
  const hasNewSpec =
    subagent.casting !== specKey(role) || subagent.agent?.name !== agent?.name || roleText !== roleTextSoFar;
  subagent.max_depth = max_depth;
  if (hasNewSpec) {
    Object.assign(subagent, { setup, agent, casting: specKey(role) });
    tx.set(keys.text(subagent.id), roleText);
  }
  // A subagent that has moved to a fallback keeps its own list, which leads back to the first CLI.
  if (subagent.setup.cli === setup.cli) subagent.fallback = fallback;
  return hasNewSpec;
}

const specKey = ({ setup }: TaskRole) => digest(JSON.stringify(setup), 16);

/** Returns the task's subagent, reopened if someone closed it. Its worktree and conversation are still there. */
async function authorOf({ engine, tx, plan }: PlanChange, { task }: TaskEntry): Promise<Subagent> {
  const subagent = await tx.require(keys.subagent(task.subagent_id ?? ''));
  if (subagent.closed_at && subagent.mailbox.length === 0) {
    subagent.closed_at = undefined;
    copyEnvironment(engine.home, plan.id, subagent.id);
  }
  return subagent;
}

async function createAuthor(change: PlanChange, entry: TaskEntry): Promise<Subagent> {
  const { engine, plan } = change;
  const { node, task } = entry;
  const name = ++task.starts > 1 ? `${node.id}+${task.starts}` : node.id;
  const subagent = await createTaskSubagent(change, entry, task.worker, name, '');
  const worktree = newWorktree(engine.home, { ...plan, base: plan.head }, plan.worktree, subagent);
  subagent.worktree = {
    ...worktree,
    branch: `squad/${plan.name}/task/${node.id}-${subagent.id.slice(-6)}`,
    trunk: resultBranch(plan),
  };
  subagent.cwd = worktree.path;
  subagent.casting = specKey(task.worker);
  task.subagent_id = subagent.id;
  return subagent;
}

async function createTaskSubagent(
  change: PlanChange,
  { node, task }: TaskEntry,
  { role_id, ...spec }: TaskRole,
  alias: string,
  cwd: string,
): Promise<Subagent> {
  const { engine, tx, plan } = change;
  // The id is the same whenever this step runs again, so the environment file below is never left without a subagent.
  const hex = digest(JSON.stringify([plan.id, plan.created_at, alias, task.starts]), 32);
  const id = `sub_${hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')}`;
  const { session_id, host, scopes, guard } = plan;
  const subagent = newSubagent(spec, { id, session_id, host, scopes, guard, alias, cwd, role: '', ancestors: [] });
  subagent.task = { plan_id: plan.id, task_id: node.id };
  copyEnvironment(engine.home, plan.id, id);
  await storeSubagent(tx, subagent, role_id && (await tx.store.text(role_id)));
  return subagent;
}

async function startWorktreeCommand(
  change: PlanChange,
  entry: TaskEntry,
  command: WorktreeCommand,
  commands: number,
): Promise<void> {
  // The job's timeout allows `commandMs` for each command, once more for git, and once more for the setup.
  const settings = {
    timeout_ms: command.commandMs * (commands + 2),
    stall_ms: change.plan.settings.stall_ms,
    attempts: 1,
  };
  const about = `${change.nameOf(entry.node)}: ${command.commands.join('; ') || 'its changes'}`;
  const { tx, plan } = change;
  const author = await authorOf(change, entry);
  await checkTakesWork(tx, author, settings);
  const job = await addToMailbox(tx, author, {
    ...newSubagentJob(tx, author, { ...change.jobFields(entry), about, settings }),
    kind: command.type,
    chore: { ...command, isUnread: plan.has_unread_commands },
  });
  await change.began(entry, command.type, job);
}

function check(change: PlanChange, entry: TaskEntry): Promise<void> {
  const { checks } = entry.task.spec;
  return startWorktreeCommand(
    change,
    entry,
    { type: 'check', commands: checks, commandMs: turnSettings(change, entry).timeout_ms },
    checks.length,
  );
}

function integrate(change: PlanChange, entry: TaskEntry): Promise<void> {
  const { spec, evidence, acceptance } = entry.task;
  const command: WorktreeCommand = {
    type: 'integrate',
    commit: evidence?.commit ?? '',
    onto: change.plan.head,
    replaced: change.plan.replaced,
    message: [spec.title, acceptance?.note].filter(Boolean).join('\n\n'),
    commands: change.plan.checks,
    ownCommands: spec.checks,
    commandMs: Math.max(change.plan.settings.timeout_ms, spec.budget.timeout ?? 0),
  };
  return startWorktreeCommand(change, entry, command, command.commands.length + spec.checks.length);
}

async function review(change: PlanChange, entry: TaskEntry): Promise<void> {
  const { store } = change.tx;
  const { node, task } = entry;
  if (!task.reviewer) return check(change, entry);
  const { rubric, ...role } = task.reviewer;
  const { id, alias, cwd } = await authorOf(change, entry);
  const [questions, diff] = await Promise.all([store.text(rubric.id), store.text(task.diff_artifact_id ?? '')]);
  const reviewer = await createTaskSubagent(change, entry, role, `${alias}+review${++task.reviews}`, cwd);
  const job = await acceptTurn(change.tx, reviewer, {
    ...change.jobFields(entry),
    about: `${change.nameOf(node)}: review`,
    message: reviewPrompt(
      task,
      task.evidence as Evidence,
      JSON.parse(questions),
      diff,
      wholeDiffFile(change.engine.home, id),
    ),
    settings: { ...turnSettings(change, entry), pauses: REVIEW_PAUSES },
    schema: VERDICT_SCHEMA,
  });
  await change.began(entry, 'review', job);
}
