/** The commands by which a person coordinates a plan. */
import { listed } from '../../adapters/text.ts';
import { readTextFile } from '../../engine/input/text.ts';
import { MAX_YAML_BYTES } from '../../engine/input/yaml.ts';
import { addPlanText } from '../../engine/plans/add.ts';
import { applyPlan } from '../../engine/plans/apply.ts';
import { decideTask, type TaskAction } from '../../engine/plans/update.ts';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { readInput } from '../jobs/prompt.ts';
import { counted } from '../terminal/format.ts';
import { toneOfState } from '../terminal/paint.ts';
import { showPlan, taskRef } from './read.ts';

const named = (ids: string[]) => listed(ids, 12);

export async function add(invocation: Invocation, file: string, { profile }: { profile?: string }) {
  const { out } = invocation;
  const text = file === '-' ? await readInput(out, true) : readTextFile(file, MAX_YAML_BYTES);
  const result = await invocation.call(addPlanText, { text, source: file === '-' ? 'the input' : file, profile });
  out.result(result, () => {
    const { plan, added, changed, notices } = result;
    showPlan(out, result);
    for (const notice of notices) out.note(notice, 'yellow');
    const news = [
      added.length > 0 && `Added ${counted(added.length, 'task')}.`,
      changed.length > 0 && `Changed ${named(changed)}.`,
    ];
    out.line(news.filter(Boolean).join(' ') || 'No task was added or changed.');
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
  return async (invocation: Invocation, ref: string, words: string[], flags: { note?: string }) => {
    const { out } = invocation;
    const task = await invocation.call(decideTask, { ...taskRef(ref), action, note: flags.note ?? words.join(' ') });
    const wasTurnedAway = action === 'accept' && task.status !== 'done';
    out.result(task, () => {
      out.line(`${task.plan}:${task.id} is ${task.status}.`, toneOfState(task.status));
      if (wasTurnedAway) out.note(`It was not merged. ${task.blocker ?? task.history.at(-1)?.note ?? ''}`, 'yellow');
      if (task.next_action) out.note(task.next_action, 'dim');
    });
    return wasTurnedAway ? EXIT.failed : EXIT.done;
  };
}

export async function apply(invocation: Invocation, name: string, flags: { draftPr?: boolean }) {
  const { out } = invocation;
  const result = await invocation.call(applyPlan, { plan: name, draft_pr: flags.draftPr });
  out.result(result, () => {
    const { status, url, changed_files = [], unfinished, plan } = result;
    if (url) out.line(url);
    else if (status === 'nothing_to_apply') out.line('Your checkout has this result already.');
    else out.line(`Applied ${counted(changed_files.length, 'file')} to ${plan.repository}, uncommitted.`);
    if (unfinished.length > 0) out.note(`Not in it, since they are not done: ${named(unfinished)}.`, 'yellow');
  });
}
