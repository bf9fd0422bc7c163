import { type ListFlags, listingOf } from '../invocation/command.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { recordPrinted } from '../invocation/seen.ts';
import { askerOf, choiceText, resolveCommand } from '../terminal/choices.ts';
import { age, counted } from '../terminal/format.ts';

export async function list(invocation: Invocation, flags: ListFlags) {
  const { out } = invocation;
  const { choices } = await invocation.squad.choices.list(listingOf(flags));
  out.result(choices, () => {
    if (choices.length === 0) out.note('Nothing here waits for an answer. --all looks in other repositories too.');
    for (const [index, choice] of choices.entries()) {
      if (index > 0) out.line();
      out.line(choiceText(`${askerOf(choice)} (${age(choice.created_at)} ago)`, choice));
      out.line(resolveCommand(choice), 'dim');
    }
  });
  await recordPrinted(invocation, { choices });
}

export async function resolve(
  invocation: Invocation,
  id: string,
  selected: string | undefined,
  flags: { text?: string; session?: string },
) {
  const result = await invocation.squad.choices.resolve({
    choice_id: id,
    selected,
    text: flags.text,
    session_id: flags.session,
  });
  const { job_id, pending_choice_ids: pending } = result;
  invocation.out.result(result, () => {
    if (!job_id) invocation.out.line('Answered.');
    else if (pending.length > 0)
      invocation.out.line(`Answered. ${job_id} still waits on ${counted(pending.length, 'choice')}: squad choices ls`);
    else invocation.out.line(`Answered. The job goes on: squad wait ${job_id}`);
  });
}
