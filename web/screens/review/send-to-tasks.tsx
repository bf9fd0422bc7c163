import { useState } from 'react';
import type { Plan, Task } from '../../data/types.ts';
import type { DiffFile } from '../../diff/parse.ts';
import type { Comments } from '../../diff/use-comments.ts';
import { decide } from '../../parts/task-actions.tsx';
import { Field } from '../../ui/fields.tsx';
import { SendBack } from './send-back.tsx';

interface Props {
  plan: Plan;
  /** The tasks whose work is in the result, in the order merged. */
  merged: Task[];
  files: DiffFile[];
  comments: Comments;
}

/** A comment on a plan's result goes to the task that changed its file last. Where none is known, the person picks one. */
export function SendToTasks({ plan, merged, files, comments }: Props) {
  const [picked, pick] = useState('');
  const able = merged.filter(({ actions }) => actions.includes('reopen') || actions.includes('revise'));
  const authorOf = (path: string) => able.findLast(({ changed_files }) => changed_files.includes(path));
  const commentsFor = (task?: Task) => comments.written.filter(({ path }) => authorOf(path) === task);
  const sender = (task: Task) => ({
    subject: `${plan.id}:${task.id}`,
    to: task.id,
    files,
    comments,
    send: (note: string) =>
      decide({ plan, task }, task.actions.includes('revise') ? 'revise' : 'reopen', `Sent ${task.id} back.`, { note }),
  });
  const fallback = able.find(({ id }) => id === picked) ?? able.at(-1);
  return (
    <>
      {able.map(
        (task) =>
          commentsFor(task).length > 0 && (
            <SendBack key={task.id} {...sender(task)} label={`Send to ${task.id}`} only={commentsFor(task)}>
              <p>That task changed these files last. It takes its work up again.</p>
            </SendBack>
          ),
      )}
      {fallback && commentsFor().length > 0 && (
        <SendBack {...sender(fallback)} subject={plan.id} only={commentsFor()}>
          <Field
            label="The task that takes its work up again"
            help="Squad does not know which task changed these files."
          >
            <select value={fallback.id} onChange={({ target }) => pick(target.value)}>
              {able.map(({ id }) => (
                <option key={id}>{id}</option>
              ))}
            </select>
          </Field>
        </SendBack>
      )}
    </>
  );
}
