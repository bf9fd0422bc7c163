/** `squad tasks ls`, `show`, `diff`, `packet`, `wait` and `log`. */

import type { PlanView, TaskSummary } from '../../client/engine.ts';
import type { ResultOf } from '../../client/index.ts';
import { SquadError, Wakeup } from '../../engine/base/index.ts';
import { fileList } from '../../engine/model/index.ts';
import { durationFlag } from '../invocation/flags.ts';
import { untilInterrupted } from '../invocation/interrupts.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { questionsAmong, recordPrinted } from '../invocation/seen.ts';
import { EXIT } from '../terminal/exit-codes.ts';
import { clock, spending } from '../terminal/format.ts';
import { table } from '../terminal/layout.ts';
import { LiveArea } from '../terminal/live-area.ts';
import type { Output } from '../terminal/output.ts';
import { isTerminal, type Line } from '../terminal/paint.ts';
import { diffLines, planHeadline, taskLines, taskRows } from './draw.ts';
import { needsPerson, planRef } from './next.ts';

export function taskRef(text: string): { plan: string; task: string } {
  const [, plan, task] = /^([^:]+):(.+)$/.exec(text) ?? [];
  if (plan && task) return { plan, task };
  throw new SquadError(
    'validation_error',
    `"${text}" does not name a task.`,
    'Write it as PLAN:TASK; `squad tasks ls` has both.',
  );
}

export function showPlan(out: Output, { plan, tasks }: { plan: PlanView; tasks: TaskSummary[] }): void {
  out.line(planHeadline(plan), 'bold');
  out.table(taskRows(tasks), process.stdout.columns);
  const next = tasks.find(needsPerson);
  const asking = tasks.find(({ asks }) => asks !== undefined);
  if (asking) out.note(`Next: squad wait ${asking.job_id}, which shows the question of ${asking.id}`, 'dim');
  else if (next)
    out.note(
      `Next: squad tasks show ${planRef(plan)}:${next.id}, then ${next.status === 'blocked' ? 'reopen' : 'accept'} or revise it`,
      'dim',
    );
  else if (plan.state === 'paused') out.note(`Next: squad tasks resume ${planRef(plan)}`, 'dim');
  else if (plan.state === 'done' && plan.actions.includes('apply'))
    out.note(`Next: squad tasks diff ${planRef(plan)}, then apply it, with or without --commit`, 'dim');
}

export async function list(invocation: Invocation, name: string | undefined, { all }: { all?: boolean }) {
  const { out } = invocation;
  const names = name ? [name] : (await invocation.squad.plans.list({ all })).plans.map(({ id }) => id);
  const plans = await Promise.all(names.map((plan) => invocation.squad.plans.show({ plan, full: out.json })));
  out.result(
    plans.flatMap<TaskSummary>(({ tasks }) => tasks),
    () => {
      if (plans.length === 0) out.note('No plans here. `squad tasks add FILE` adds one.');
      for (const [index, plan] of plans.entries()) {
        if (index > 0) out.line();
        showPlan(out, plan);
      }
    },
  );
  await recordPrinted(invocation, { choices: questionsAmong(plans.flatMap<TaskSummary>(({ tasks }) => tasks)) });
}

export async function show(invocation: Invocation, ref: string) {
  const task = await invocation.squad.tasks.show(taskRef(ref));
  invocation.out.result(task, () => invocation.out.lines(taskLines(task, task.diff)));
}

export async function diff(invocation: Invocation, ref: string, { stat }: { stat?: boolean }) {
  const { out } = invocation;
  const { diff, ...result } = await invocation.squad.plans.diff(ref.includes(':') ? taskRef(ref) : { plan: ref });
  out.result(stat ? { ...result, stat: fileList(diff) } : { ...result, diff }, () => {
    if (!diff) out.note(`${ref} has changed nothing.`);
    else if (stat) out.line(fileList(diff).trimEnd());
    else out.lines(diffLines(diff));
  });
}

export async function packet(invocation: Invocation, ref: string) {
  const { plan, id, packet } = await invocation.squad.tasks.show(taskRef(ref));
  invocation.out.result({ plan, id, packet }, () => invocation.out.line(packet));
}

export function wait(invocation: Invocation, name: string, flags: { wait?: string; untilRest?: boolean }) {
  const { out } = invocation;
  const wait_ms = durationFlag('--wait', flags.wait) ?? Number.MAX_SAFE_INTEGER;
  return untilInterrupted(async (signal) => {
    const stopDrawing = await drawWhileWaiting(invocation, name);
    const result = await invocation.squad.plans
      .show({ plan: name, wait_ms, until: flags.untilRest ? 'rest' : 'needed', full: out.json }, { signal })
      .finally(stopDrawing);
    out.result(result.tasks, () => showPlan(out, result));
    if (signal.aborted) return EXIT.interrupted;
    await recordPrinted(invocation, { choices: questionsAmong(result.tasks) });
    const { state, needs_you } = result.plan;
    if (state === 'running' && (flags.untilRest || needs_you.length === 0)) return EXIT.stillRunning;
    return state === 'done' ? EXIT.done : EXIT.needsPerson;
  });
}

async function drawWhileWaiting(invocation: Invocation, name: string): Promise<() => void> {
  if (!isTerminal(process.stderr, invocation.env) || invocation.out.json) return () => {};
  const first = await invocation.squad.plans.show({ plan: name });
  let lines = progressLines(first);
  let isOver = false;
  const area = new LiveArea(process.stderr, invocation.out.paintNote, () => lines);
  const changed = new Wakeup();
  await invocation
    .local()
    .onChange((event) => event.type === 'plan' && event.plan_id === first.plan.id && changed.ring());
  const redraw = async () => {
    while (!isOver) {
      lines = progressLines(await invocation.squad.plans.show({ plan: first.plan.id }));
      await changed.next();
    }
  };
  // The wait itself reports a store that fails.
  redraw().catch(() => {});
  return () => {
    isOver = true;
    changed.ring();
    area.close();
  };
}

function progressLines({ plan, tasks }: ResultOf<'plans.show'>): Line[] {
  const fitting = tasks.length < process.stderr.rows - 2 ? tasks : tasks.filter(({ job_id }) => job_id);
  const rows = table(taskRows(fitting), (_tone, text) => text).split('\n');
  return [
    { text: `${plan.name} · ${plan.counts.done ?? 0} of ${tasks.length} done`, tone: 'cyan' },
    ...rows.map((text) => ({ text })),
  ];
}

export async function log(invocation: Invocation, name: string) {
  const { out } = invocation;
  const result = await invocation.squad.plans.log({ plan: name });
  out.result(result, () => {
    out.list(
      ['AT', 'RECORDED', 'TASK', 'ACTOR', 'REVISION', 'EVENT'],
      result.events.map(({ at, recorded_at, task, actor, revision, kind, summary, evidence }) => [
        clock(at),
        clock(recorded_at),
        task ?? '-',
        actor,
        revision?.slice(0, 8) ?? '-',
        `${kind === 'status' ? '' : `${kind}: `}${summary}${evidence.length > 0 ? ` [${evidence.join('; ')}]` : ''}`,
      ]),
      '',
    );
    out.line(`\nIn all, with failed runs and reviews: ${spending(result.usage) || 'no usage was reported'}`);
  });
}
