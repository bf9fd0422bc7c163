import type { ReactNode } from 'react';
import type { Comment } from '../../diff/comments.ts';
import { reviewMessage } from '../../diff/comments.ts';
import type { DiffFile } from '../../diff/parse.ts';
import type { Comments } from '../../diff/use-comments.ts';
import { AskFirst } from '../../ui/action.tsx';
import { counted } from '../../ui/format.ts';

interface Props {
  subject: string;
  /** Who gets it. */
  to: string;
  files: DiffFile[];
  comments: Comments;
  /** The comments that go, where those are not all. */
  only?: Comment[];
  label?: string;
  send(message: string): Promise<unknown>;
  children?: ReactNode;
}

/** Sends the comments as one message, and forgets them only once Squad has taken it. */
export function SendBack({
  subject,
  to,
  files,
  comments,
  only = comments.written,
  label = 'Send back',
  send,
  children,
}: Props) {
  const hasComments = only.length > 0;
  return (
    <AskFirst
      label={
        <>
          {label}
          {hasComments && <span className="badge">{only.length}</span>}
        </>
      }
      title={`Send ${hasComments ? counted(only.length, 'comment') : 'it back'} to ${to}?`}
      verb="Send"
      note={{
        label: hasComments ? 'A word on the whole (optional)' : 'What to change',
        draft: `review:${subject}`,
        required: !hasComments,
      }}
      run={async (remark) => {
        await send(reviewMessage(files, only, remark));
        comments.remove(only);
      }}
    >
      <p>
        {hasComments
          ? 'They go as one message, which quotes each place.'
          : 'To comment on a line of the diff, pick its number.'}
      </p>
      {children}
    </AskFirst>
  );
}
