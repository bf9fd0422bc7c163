/** Writes a task's packet: the first message to its subagent, with all that it needs to do the task. */

import { head } from '../../adapters/text/text.ts';
import { formatDuration } from '../base/index.ts';
import type { Plan, Task } from '../model/index.ts';
import { REPORT_FORMAT } from './report.ts';

/** Characters allowed for what other tasks add. The task's own words are never cut; the plan's format bounds them. */
const REPORTS_CHARS = 16_000;
const MEMORY_CHARS = 6000;
const LEAST_REPORT_CHARS = 300;

export function packetOf(plan: Plan, task: Task, dependencies: Task[]): string {
  const { id, title, objective, acceptance, scope, resources, checks, expect_changes, budget } = task.spec;
  const leftOut: string[] = [];
  const bullets = (lines: string[]) => lines.map((line) => `- ${line}`).join('\n');
  const limits = [
    `${formatDuration(budget.timeout ?? plan.settings.timeout_ms)} of working time for each turn`,
    budget.cost_usd !== undefined && `$${budget.cost_usd} in all`,
    budget.tokens !== undefined && `${budget.tokens} tokens in all`,
  ];
  const sections: Record<string, string | false | undefined> = {
    [`Task ${plan.name}:${id}`]: title,
    Objective: objective,
    'Acceptance criteria': bullets(acceptance),
    'Where you work': `A git worktree of your own, at commit ${plan.head}. Squad commits your changes, so you need not. Do not push.`,
    Scope: !expect_changes
      ? 'Change no file.'
      : scope.length > 0 && `Change only these paths, from the repository's root:\n${bullets(scope)}`,
    'Yours alone while you work': resources.join(', '),
    'Checks that Squad will run': bullets([...new Set([...checks, ...plan.checks])]),
    'Reports of the tasks that this one builds on': reportsOf(dependencies, leftOut),
    'Notes from the coordinator': memoryOf(plan, leftOut),
    'On this task': task.feedback,
    Budget: limits.filter(Boolean).join('; '),
    'When to stop':
      'When the criteria are met. If that takes a change outside the scope, or something that you lack, stop and report "blocked" with what you need.',
    Report: REPORT_FORMAT,
    'Left out of this packet': leftOut.length > 0 && bullets(leftOut),
  };
  return Object.entries(sections)
    .flatMap(([heading, text]) => (text ? [`## ${heading}\n${text}`] : []))
    .join('\n\n');
}

function reportsOf(dependencies: Task[], leftOut: string[]): string {
  const shown = dependencies.slice(0, Math.floor(REPORTS_CHARS / LEAST_REPORT_CHARS));
  if (shown.length < dependencies.length)
    leftOut.push(`The reports of ${dependencies.length - shown.length} more tasks.`);
  const reports = shown.map(({ spec, report, evidence }) => {
    const assumptions = report?.assumptions.length ? `\nAssumed: ${report.assumptions.join('; ')}` : '';
    const whole = `Changed: ${evidence?.changed_files.slice(0, 20).join(', ') || 'nothing'}\n${report?.summary ?? ''}${assumptions}`;
    const kept = head(whole, Math.floor(REPORTS_CHARS / shown.length));
    if (kept.length < whole.length)
      leftOut.push(`The last ${whole.length - kept.length} characters of the report of ${spec.id}.`);
    return `### ${spec.id}: ${spec.title}\n${kept}`;
  });
  return reports.join('\n\n');
}

function memoryOf({ memory }: Plan, leftOut: string[]): string {
  let room = MEMORY_CHARS;
  const kept = memory.toReversed().filter(({ note }) => {
    room -= note.length;
    return room >= 0;
  });
  if (kept.length < memory.length) leftOut.push(`${memory.length - kept.length} earlier notes of the coordinator.`);
  return kept
    .reverse()
    .map(({ task, note }) => `- On ${task}: ${note}`)
    .join('\n');
}
