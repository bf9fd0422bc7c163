/** The commands by which a person coordinates a plan. */
import { listed } from '../../adapters/text/text.ts';
import { MAX_YAML_BYTES, readTextFile } from '../../engine/base/index.ts';
import type { TaskAction } from '../../engine/model/index.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { readInput } from '../invocation/prompt.ts';
import { EXIT } from '../terminal/exit-codes.ts';
import { counted } from '../terminal/format.ts';
import { toneOfState } from '../terminal/paint.ts';
import { reportApplied } from './applied.ts';
import { showPlan, taskRef } from './read.ts';

const named = (ids: string[]) => listed(ids, 12);

interface AddFlags {
  profile?: string;
  name?: string;
}

export async function readPlanFile({ out }: Invocation, file: string, { profile, name }: AddFlags) {
  const text = file === '-' ? await readInput(out, true) : readTextFile(file, MAX_YAML_BYTES);
  return { text, source: file === '-' ? 'the input' : file, profile, name };
}

export async function add(invocation: Invocation, file: string, flags: AddFlags) {
  const { out } = invocation;
  const request = await readPlanFile(invocation, file, flags);
  const result = await invocation.squad.plans.addText(request);
  out.result(result, () => {
    const { plan, added, changed, notices } = result;
    showPlan(out, result);
    for (const notice of notices) out.note(notice, 'yellow');
    const news = [
      added.length > 0 && `Added ${counted(added.length, 'task')}.`,
      changed.length > 0 && `Changed ${named(changed)}.`,
    ];
    out.line(news.filter(Boolean).join(' ') || 'No task was added or changed.');
    if (plan.state === 'done') return;
    const stops =
      plan.stops_at.length > 0 ? `It stops for you to accept ${named(plan.stops_at)}, and` : 'It stops for you only';
    out.line(`${stops} where a task is blocked or asks something.`);
    if (plan.state === 'running')
      out.note(
        `Follow it with \`squad tasks wait ${plan.name}\`. Your checkout stays as it is until \`squad tasks apply ${plan.name}\`.`,
        'dim',
      );
  });
}

export function decide(action: TaskAction) {
  return async (
    invocation: Invocation,
    ref: string,
    words: string[],
    flags: { note?: string; commit?: string; cli?: string },
  ) => {
    const { out } = invocation;
    const { commit, cli, note = words.join(' ') } = flags;
    const task = await invocation.squad.tasks.decide({ ...taskRef(ref), action, note, commit, cli });
    const wasTurnedAway = action === 'accept' && task.status !== 'done';
    out.result(task, () => {
      out.line(`${task.plan}:${task.id} is ${task.status}.`, toneOfState(task.status));
      if (wasTurnedAway) out.note(`It was not merged. ${task.blocker ?? task.history.at(-1)?.note ?? ''}`, 'yellow');
      for (const notice of task.notices) out.note(notice, 'yellow');
      if (task.next_action) out.note(task.next_action, 'dim');
    });
    return wasTurnedAway ? EXIT.failed : EXIT.done;
  };
}

export async function apply(invocation: Invocation, name: string, flags: { draftPr?: boolean; commit?: boolean }) {
  const { out } = invocation;
  const result = await invocation.squad.plans.apply({ plan: name, draft_pr: flags.draftPr, commit: flags.commit });
  out.result(result, () => {
    const { status, url, changed_files = [], commits, unfinished, plan, notices } = result;
    if (url) out.line(url);
    else if (status === 'nothing_to_apply') out.line('Your checkout has this result already.');
    else reportApplied(out, plan.repository, changed_files, commits);
    for (const notice of notices) out.note(notice, 'yellow');
    if (unfinished.length > 0) out.note(`Not in it, since they are not done: ${named(unfinished)}.`, 'yellow');
  });
}
