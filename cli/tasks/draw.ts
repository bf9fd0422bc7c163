/** Plans and tasks as lines, for the commands and the TUI alike. */

import { listed as named } from '../../adapters/text/text.ts';
import type { PlanView, TaskSummary, TaskView } from '../../client/engine.ts';
import { type CommandRun, firstError } from '../../engine/model/index.ts';
import { clock, span, spending } from '../terminal/format.ts';
import { questionOr, stateCell } from '../terminal/held-up.ts';
import type { Cell } from '../terminal/layout.ts';
import { type Line, toneOfState } from '../terminal/paint.ts';
import { drawGraph } from './graph.ts';

const OUTPUT_LINES = 15;

export function planHeadline({ name, state, paused, counts, usage, applied }: PlanView): string {
  const byStatus = Object.entries(counts)
    .map(([status, amount]) => `${amount} ${status}`)
    .join(', ');
  return [
    name,
    state === 'waiting' ? 'waits for you' : state,
    paused && state === 'running' && 'pausing',
    byStatus,
    applied && 'applied',
    spending(usage),
  ]
    .filter(Boolean)
    .join(' · ');
}

export function taskRows(tasks: TaskSummary[]): Cell[][] {
  return drawGraph(tasks).map(({ task, picture }) => {
    const tone = toneOfState(task.status);
    const detail =
      task.blocker ?? (task.status === 'needs_review' && !task.step ? task.title : task.next_action) ?? task.title;
    return [
      { text: picture, tone },
      task.id,
      stateCell(task.status, task),
      task.cli,
      questionOr(task.paused_until ? detail.replace(/^Paused until \S+ /, '') : detail, task),
    ];
  });
}

export function diffLines(diff: string): Line[] {
  const toneOf = (text: string): Line['tone'] =>
    /^(diff |--- |\+\+\+ )/.test(text) ? 'bold' : ({ '+': 'green', '-': 'red', '@': 'cyan' } as const)[text[0] ?? ''];
  return diff
    .replace(/\n$/, '')
    .split('\n')
    .map((text) => ({ text, tone: toneOf(text) }));
}

export function runLines(run: CommandRun, where = ''): Line[] {
  const { command, result, exit_code, timed_out, duration_ms, output, log, fails_on_base } = run;
  const ending = [
    timed_out ? 'out of time' : `exit ${exit_code}`,
    span(duration_ms),
    fails_on_base && 'fails so on the base too',
  ];
  const lines = result === 'pass' ? [] : output.trimEnd().split('\n');
  const end = lines.slice(-OUTPUT_LINES);
  const first = run.first_error ?? (lines.length > OUTPUT_LINES ? firstError(output) : undefined);
  const start = first && !end.join('\n').includes(first) ? [...first.split('\n').slice(0, OUTPUT_LINES), '…'] : [];
  const rest = log ? [`All of it is in ${log}`] : lines.length > end.length ? ['--json has all of it.'] : [];
  return [
    { text: `  ${result}  ${command}${where} (${ending.filter(Boolean).join(', ')})`, tone: toneOfState(result) },
    ...[...start, ...end, ...rest].map((text): Line => ({ text: `    ${text}`, tone: 'dim' })),
  ];
}

function evidenceLines(evidence: NonNullable<TaskView['evidence']>): Line[] {
  const { result, commit, faults, changed_files, checks, integration = [], review } = evidence;
  const answers = [...(review?.criteria ?? []), ...(review?.gaps ?? [])].filter(({ note }) => note);
  return [
    {
      text: `  ${result} on ${commit.slice(0, 12)}; changed: ${changed_files.join(', ') || 'nothing'}`,
      tone: toneOfState(result),
    },
    ...faults.map((fault): Line => ({ text: `  ${fault}`, tone: 'red' })),
    ...checks.flatMap((run) => runLines(run)),
    ...integration.flatMap((run) => runLines(run, ', on the combination')),
    ...(checks.length + integration.length === 0
      ? [{ text: '  No command was run: the task has no checks.', tone: 'dim' } as Line]
      : []),
    ...(review
      ? [
          {
            text: `  ${review.result === 'could_not_run' ? 'no verdict' : review.result}  review by ${review.reviewer} of ${review.commit.slice(0, 12)} (rubric ${review.rubric}: ${review.score.points} of ${review.score.maximum})`,
            tone: toneOfState(review.result),
          },
          ...[...review.summary.split('\n'), ...answers.map(({ id, result, note }) => `${id} ${result}: ${note}`)].map(
            (text) => ({ text: `    ${text}` }),
          ),
        ]
      : []),
  ];
}

export function taskLines(task: TaskView, diff: string): Line[] {
  const { report, evidence } = task;
  const indented = (...texts: (string | false | null | undefined)[]): Line[] =>
    texts.flatMap((text) => (text ? text.split('\n') : [])).map((text) => ({ text: `  ${text}` }));
  const section = (title: string, lines: Line[]): Line[] =>
    lines.length > 0 ? [{ text: '' }, { text: title, tone: 'bold' }, ...lines] : [];
  const listed = (label: string, items: string[] = []) => items.length > 0 && `${label}: ${items.join('; ')}`;
  return [
    {
      text: [
        `${task.plan}:${task.id}`,
        task.title !== task.id && task.title,
        task.status,
        task.cli,
        spending(task.usage),
      ]
        .filter(Boolean)
        .join(' · '),
      tone: toneOfState(task.status),
    },
    ...indented(
      task.blocker,
      task.asks,
      task.next_action,
      task.reviewed_by && `Accepted by ${task.reviewed_by}.`,
      task.branch && `Branch: ${task.branch}`,
      task.path && `Worktree: ${task.path}`,
      task.left_behind.length > 0 && `Only there, in no commit: ${named(task.left_behind, 10)}`,
    ),
    ...section(
      'Objective',
      indented(task.objective, ...task.acceptance.map((criterion) => `- ${criterion}`), listed('Scope', task.scope)),
    ),
    // What Squad saw comes before what the subagent says, which may be long.
    ...section('Evidence', evidence ? evidenceLines(evidence) : []),
    ...section(
      `Report (${report?.outcome})`,
      indented(
        report?.summary,
        listed('Changed', report?.changes),
        listed('Checked', report?.checks),
        listed('Assumed', report?.assumptions),
        report?.next_action && `Next: ${report.next_action}`,
      ),
    ),
    ...section(
      'History',
      indented(
        ...task.history.map(
          ({ at, status, actor, note }) => `${clock(at)}  ${status} (${actor})${note ? `: ${note}` : ''}`,
        ),
      ),
    ),
    ...section('Diff', diff ? diffLines(diff) : []),
  ];
}
