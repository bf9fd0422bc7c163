/** Starts a task's next job. */
import { SquadError } from '../errors.ts';
import { digest } from '../home.ts';
import type { Job } from '../jobs/job.ts';
import { overrun, remainder, sessionUsage } from '../sessions/budget.ts';
import { keys } from '../store/keys.ts';
import { newSubagent } from '../subagents/casting.ts';
import { storeSubagent } from '../subagents/create.ts';
import { copyEnvironment } from '../subagents/environment.ts';
import type { Subagent } from '../subagents/subagent.ts';
import type { Chore } from '../worktrees/chore.ts';
import { HOW_TO_RESOLVE } from '../worktrees/conflicts.ts';
import { newWorktree, wholeDiffFile } from '../worktrees/worktree.ts';
import type { Evidence } from './evidence.ts';
import { type Entry, type Ledger, SQUAD } from './ledger.ts';
import { packetOf } from './packet.ts';
import { type Role, resultBranch, type Step } from './plan.ts';
import { REPORT_FORMAT } from './report.ts';
import { reviewPrompt, VERDICT_SCHEMA } from './review.ts';

/** A review that keeps meeting a usage limit ends with no verdict, rather than holding its task for a day. */
const REVIEW_PAUSES = 3;

const CAUGHT_UP = `Whatever the plan has accepted meanwhile is now merged into your worktree, which may have left conflicts. ${HOW_TO_RESOLVE}`;

const STEPS: Record<Step, (ledger: Ledger, entry: Entry) => Promise<unknown>> = { work, check, review, integrate };

/** A step that is refused, by a budget for instance, blocks the task. */
export async function startStep(ledger: Ledger, entry: Entry, step: Step): Promise<void> {
  const spent = (step === 'work' || step === 'review') && (await overBudget(ledger, entry));
  if (spent)
    return ledger.block(entry, `${spent} Raise the budget in the plan, add it again, then reopen the task.`, step);
  try {
    await STEPS[step](ledger, entry);
  } catch (error) {
    if (!(error instanceof SquadError)) throw error;
    ledger.block(entry, error.message, step);
  }
}

async function overBudget({ tx, plan }: Ledger, { task }: Entry): Promise<string | undefined> {
  const own = overrun(task.usage, task.spec.budget);
  const shared = plan.budget && overrun(await sessionUsage(tx.store, plan.session_id), plan.budget);
  return own ? `The task has used ${own}.` : shared && `The plan has used ${shared}.`;
}

function turnSettings({ plan }: Ledger, { task }: Entry): Job['settings'] {
  const { budget } = task.spec;
  const timeout_ms = budget.timeout ?? plan.settings.timeout_ms;
  return { ...plan.settings, timeout_ms, budget: plan.budget, allowance: remainder(budget, task.usage) };
}

async function work(ledger: Ledger, entry: Entry): Promise<void> {
  const { tx, plan } = ledger;
  const { node, task } = entry;
  const subagent = task.subagent_id ? await workerOf(ledger, entry) : await hireWorker(ledger, entry);
  const isFirst = !task.packet_id;
  const isRecast = await recast(ledger, subagent, task.worker);
  // A new conversation, or one that was never begun, knows nothing of the packet.
  const needsPacket = isFirst || isRecast || !(subagent.conversation.established || subagent.conversation.worked);
  let message = `${task.feedback ?? 'Go on with the task.'}\n\n${REPORT_FORMAT}`;
  if (needsPacket) {
    const dependencies = await Promise.all(node.depends_on.map((id) => tx.store.require(keys.task(plan.id, id))));
    message = packetOf({ ...plan, head: subagent.worktree?.base ?? plan.head }, task, dependencies);
  }
  if (subagent.worktree?.onto) message = `${CAUGHT_UP}\n\n${message}`;
  const about = `${ledger.nameOf(node)}: ${isFirst ? task.spec.title : (task.feedback ?? 'go on')}`;
  const job = await ledger.startJob(entry, 'work', subagent, {
    kind: 'turn',
    about,
    message,
    settings: turnSettings(ledger, entry),
    fresh: isRecast || undefined,
  });
  ledger.move(entry, 'in_progress', SQUAD);
  // A conversation that takes the task over later is given the newest packet as its task.
  if (needsPacket) task.packet_id = subagent.assignment_id = job.message_id;
}

/** Has a subagent follow what its task has been changed to. True if that takes a new conversation. */
async function recast({ tx }: Ledger, subagent: Subagent, role: Role): Promise<boolean> {
  const { setup, fallback, agent, max_depth, role_id } = role;
  const isRecast = subagent.casting !== castingKey(role) || subagent.agent?.name !== agent?.name;
  if (isRecast) {
    Object.assign(subagent, { setup, agent, max_depth, casting: castingKey(role) });
    tx.command('SET', keys.text(subagent.id), role_id ? await tx.store.text(role_id) : '');
  }
  // One that has fallen back keeps its own list, which leads back to the first CLI.
  if (subagent.setup.cli === setup.cli) subagent.fallback = fallback;
  return isRecast;
}

const castingKey = ({ setup }: Role) => digest(JSON.stringify(setup), 16);

/** Someone may have closed it. Its worktree and conversation are still there, so it simply opens again. */
async function workerOf({ engine, tx, plan }: Ledger, { task }: Entry): Promise<Subagent> {
  const subagent = await tx.require(keys.subagent(task.subagent_id ?? ''));
  if (subagent.closed_at && subagent.mailbox.length === 0) {
    subagent.closed_at = undefined;
    copyEnvironment(engine.home, plan.id, subagent.id);
  }
  return subagent;
}

async function hireWorker(ledger: Ledger, entry: Entry): Promise<Subagent> {
  const { engine, plan } = ledger;
  const { node, task } = entry;
  const name = ++task.starts > 1 ? `${node.id}+${task.starts}` : node.id;
  const subagent = await hire(ledger, entry, task.worker, name, '');
  const worktree = newWorktree(engine.home, { ...plan, base: plan.head }, plan.worktree, subagent);
  subagent.worktree = {
    ...worktree,
    branch: `squad/${plan.name}/task/${node.id}-${subagent.id.slice(-6)}`,
    trunk: resultBranch(plan),
  };
  subagent.cwd = worktree.path;
  subagent.casting = castingKey(task.worker);
  task.subagent_id = subagent.id;
  return subagent;
}

async function hire(
  ledger: Ledger,
  { node, task }: Entry,
  { role_id, ...casting }: Role,
  alias: string,
  cwd: string,
): Promise<Subagent> {
  const { engine, tx, plan } = ledger;
  // The same whenever this step runs again, so that the file below is never left without its subagent.
  const hex = digest(JSON.stringify([plan.id, plan.created_at, alias, task.starts]), 32);
  const id = `sub_${hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')}`;
  const { session_id, host, scopes, guard } = plan;
  const subagent = newSubagent(casting, { id, session_id, host, scopes, guard, alias, cwd, role: '', ancestors: [] });
  subagent.task = { plan_id: plan.id, task_id: node.id };
  copyEnvironment(engine.home, plan.id, id);
  await storeSubagent(tx, subagent, role_id && (await tx.store.text(role_id)));
  return subagent;
}

async function startChore(ledger: Ledger, entry: Entry, chore: Chore, commands: number): Promise<Job> {
  // Each command has the limit to itself, and so do git and the setup.
  const settings = {
    timeout_ms: chore.commandMs * (commands + 2),
    stall_ms: ledger.plan.settings.stall_ms,
    attempts: 1,
  };
  const about = `${ledger.nameOf(entry.node)}: ${chore.commands.join('; ') || 'its changes'}`;
  return ledger.startJob(entry, chore.type, await workerOf(ledger, entry), {
    kind: chore.type,
    about,
    settings,
    chore: { ...chore, isUnread: ledger.plan.has_unread_commands },
  });
}

function check(ledger: Ledger, entry: Entry): Promise<Job> {
  const { checks } = entry.task.spec;
  return startChore(
    ledger,
    entry,
    { type: 'check', commands: checks, commandMs: turnSettings(ledger, entry).timeout_ms },
    checks.length,
  );
}

function integrate(ledger: Ledger, entry: Entry): Promise<Job> {
  const { spec, evidence, acceptance } = entry.task;
  const chore: Chore = {
    type: 'integrate',
    commit: evidence?.commit ?? '',
    onto: ledger.plan.head,
    replaced: ledger.plan.replaced,
    message: [spec.title, acceptance?.note].filter(Boolean).join('\n\n'),
    commands: ledger.plan.checks,
    ownCommands: spec.checks,
    commandMs: Math.max(ledger.plan.settings.timeout_ms, spec.budget.timeout ?? 0),
  };
  return startChore(ledger, entry, chore, chore.commands.length + spec.checks.length);
}

async function review(ledger: Ledger, entry: Entry): Promise<void> {
  const { store } = ledger.tx;
  const { node, task } = entry;
  if (!task.reviewer) return void (await check(ledger, entry));
  const { rubric, ...role } = task.reviewer;
  const { id, alias, cwd } = await workerOf(ledger, entry);
  const [questions, diff] = await Promise.all([store.text(rubric.id), store.text(task.diff_artifact_id ?? '')]);
  const reviewer = await hire(ledger, entry, role, `${alias}+review${++task.reviews}`, cwd);
  await ledger.startJob(entry, 'review', reviewer, {
    kind: 'turn',
    about: `${ledger.nameOf(node)}: review`,
    message: reviewPrompt(
      task,
      task.evidence as Evidence,
      JSON.parse(questions),
      diff,
      wholeDiffFile(ledger.engine.home, id),
    ),
    settings: { ...turnSettings(ledger, entry), pauses: REVIEW_PAUSES },
    schema: VERDICT_SCHEMA,
  });
}
