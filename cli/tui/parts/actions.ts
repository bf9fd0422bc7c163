/** What a person can do to jobs, choices and tasks, from whichever view shows them. */

import type { JobSummary, PlanView, TaskSummary } from '../../../client/engine.ts';
import { SquadError } from '../../../engine/base/index.ts';
import { isFinal, type TaskAction } from '../../../engine/model/index.ts';
import { takesText } from '../../terminal/choices.ts';
import { counted, nameOf } from '../../terminal/format.ts';
import { fitLine } from '../../terminal/layout.ts';
import { confirmation, field, picker } from './dialogs.ts';
import type { Call } from './link.ts';
import { gistOf, type PendingChoice } from './summary.ts';
import { type Binding, bind, type Shell } from './view.ts';

const MODES = [
  ['queue', 'after its current turn'],
  ['steer', 'into its current turn'],
  ['interrupt', 'cancels its current turn'],
] as const;

function askFirst(shell: Shell, question: string, doing: string, work: (call: Call) => Promise<string>) {
  return () => shell.ask(confirmation(question, () => shell.act(doing, work)));
}

export function messageBinding(shell: Shell, subagent_id: string, alias: string, isBusy: boolean): Binding {
  const send = (message: string, mode: number) =>
    shell.act('Sending', async (call) => {
      const job = await call('send', { subagent_id, message, mode: MODES[mode]?.[0], wait: false });
      return [`Sent to ${alias}.`, ...job.notices].join(' ');
    });
  const modes = isBusy ? MODES.map((mode) => mode.join(': ')) : [];
  return bind('m', 'message', () => shell.ask(field(`Message to ${alias}`, send, modes)));
}

export function jobBindings(shell: Shell, job: JobSummary | undefined): Binding[] {
  if (!job) return [];
  const { job_id, state, subagent_id, actions } = job;
  const alias = nameOf(job);
  const named = `${alias}'s job "${fitLine(job.prompt || job.kind, 40)}"`;
  const cancel = askFirst(shell, `Cancel ${named}?`, 'Cancelling', async (call) => {
    const result = await call('jobs.cancel', { job_id });
    if (result.cancel === 'requested') return `Asked ${alias} to stop.`;
    return result.cancel === 'cancelled' ? `Cancelled ${named}.` : `It had already finished (${result.state}).`;
  });
  const retry = askFirst(shell, `Retry ${named}?`, 'Retrying', async (call) =>
    (await call('jobs.retry', { job_id })).job_id === job_id ? 'It is tried now.' : `Sent to ${alias} again.`,
  );
  return [
    ...(subagent_id ? [messageBinding(shell, subagent_id, alias, !isFinal(state))] : []),
    ...(actions.includes('cancel') ? [bind('x', 'cancel', cancel)] : []),
    ...(actions.includes('retry') ? [bind('r', 'retry', retry)] : []),
  ];
}

export function choiceBindings(shell: Shell, choice: PendingChoice): Binding[] {
  const { choice_id, kind, options, recommendation } = choice;
  const asker = choice.alias ?? choice.workflow ?? 'the main agent';
  const answer = (given: { selected?: string; text?: string }) =>
    shell.act('Answering', async (call) => {
      const { pending_choice_ids: more } = await call('choices.resolve', { choice_id, ...given });
      return `Answered ${asker}.${more.length > 0 ? ` It still waits on ${counted(more.length, 'choice')}.` : ''}`;
    });
  const title = `${asker}: ${gistOf(choice)}`;
  const type = () => shell.ask(field(title, (text) => answer({ text })));
  const labels = [...options.map(({ label }) => label), ...(takesText(choice) ? ['Type an answer…'] : [])];
  const pick = (first: number) =>
    shell.ask(picker(title, labels, first, (at) => (options[at] ? answer({ selected: options[at].id }) : type())));
  const advised = Math.max(
    0,
    options.findIndex(({ id }) => id === recommendation?.option_id),
  );
  const digits = options.slice(0, 9).map((_, at) => String(at + 1));
  return [
    bind('return', 'answer', kind === 'terminal' || options.length === 0 ? type : () => pick(advised)),
    ...(digits.length > 0
      ? [{ keys: digits, help: `1-${digits.length} option`, run: (key: string) => pick(Number(key) - 1) }]
      : []),
    ...(takesText(choice) ? [bind('t', 'type', type)] : []),
  ];
}

/** `task` is as the screen shows it, since an acceptance names the commit that was seen. */
export function taskBindings(shell: Shell, plan: PlanView, task: TaskSummary | undefined): Binding[] {
  if (!task) return [];
  const { id, status } = task;
  const name = `${plan.name}:${id}`;
  const decide = (action: TaskAction, note?: string) => async (call: Call) => {
    const after = await call('tasks.decide', {
      plan: plan.id,
      task: id,
      action,
      note,
      commit: (action === 'accept' && task.commit) || undefined,
    });
    if (action !== 'accept' || after.status === 'done')
      return [`${name} is ${after.status}.`, ...after.notices].join(' ');
    const cause = after.blocker ?? after.history.at(-1)?.note ?? '';
    throw new SquadError('check_failed', `${name} was not merged. ${cause}`, after.next_action ?? '');
  };
  const withNote = (title: string, doing: string, action: TaskAction) => () =>
    shell.ask(field(title, (note) => shell.act(doing, decide(action, note))));
  const accept =
    status === 'blocked'
      ? withNote(`Why accept ${name} although it is blocked?`, 'Merging', 'accept')
      : askFirst(shell, `Accept ${name} and merge it into ${plan.branch}?`, 'Merging', decide('accept'));
  const revise = withNote(`What should change in ${name}?`, 'Sending it back', 'revise');
  const bindings: [TaskAction, Binding][] = [
    ['accept', bind('a', 'accept', accept)],
    ['revise', bind('r', 'send back', revise)],
    ['drop', bind('x', 'drop', askFirst(shell, `Take ${name} out of ${plan.branch}?`, 'Dropping', decide('drop')))],
    ['cancel', bind('x', 'cancel', askFirst(shell, `Cancel ${name}?`, 'Cancelling', decide('cancel')))],
    ['reopen', bind('o', 'reopen', askFirst(shell, `Reopen ${name}?`, 'Reopening', decide('reopen')))],
  ];
  return bindings.flatMap(([action, binding]) => (task.actions.includes(action) ? binding : []));
}

export function planBindings(shell: Shell, plan: PlanView | undefined): Binding[] {
  if (!plan?.actions.includes('apply')) return [];
  const question = `Apply what ${plan.name} has accepted to ${plan.repository}?`;
  const apply = askFirst(shell, question, 'Applying', async (call) => {
    const { changed_files = [], notices } = await call('plans.apply', { plan: plan.id });
    return [`Applied ${counted(changed_files.length, 'file')}, uncommitted.`, ...notices].join(' ');
  });
  return [bind('A', 'apply', apply)];
}
