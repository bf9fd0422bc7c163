import { useEffect, useRef } from 'react';
import { AskFirst, Button } from '../ui/action.tsx';
import { Field, TextArea } from '../ui/fields.tsx';
import type { Comment } from './comments.ts';
import type { Comments } from './use-comments.ts';

interface Props {
  comment: Comment;
  /** Its lines' present numbers. */
  place: string;
  comments: Comments;
  /** Called when it lets go of the focus. */
  onClose?(): void;
}

/** The comments that have taken the focus once. One that scrolls back into view must not take it again. */
const focused = new Set<string>();

export function CommentBox({ comment, place, comments, onClose }: Props) {
  const { id, text, isOpen } = comment;
  const input = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!isOpen) return void focused.delete(id);
    // The list hides a row until it has measured it, and what is hidden cannot be focused.
    let frame = 0;
    const focus = () => {
      input.current?.focus();
      input.current?.setSelectionRange(input.current.value.length, input.current.value.length);
      if (document.activeElement === input.current) focused.add(id);
      else frame = requestAnimationFrame(focus);
    };
    if (!focused.has(id) && !document.querySelector('[role=dialog]')) focus();
    return () => cancelAnimationFrame(frame);
  }, [id, isOpen]);

  function close() {
    if (text.trim()) comments.update(id, { isOpen: false });
    else comments.remove([comment]);
    onClose?.();
  }
  if (isOpen)
    return (
      <form
        className="comment"
        onSubmit={(event) => {
          event.preventDefault();
          close();
        }}
      >
        <Field label={`Comment on ${place}`}>
          <TextArea
            ref={input}
            value={text}
            onText={(next) => comments.update(id, { text: next })}
            onKeyDown={({ key }) => key === 'Escape' && close()}
          />
        </Field>
        <div className="actions">
          <span className="muted small grow">{!text && 'Pick another line number for a range.'}</span>
          <Button type="submit" look={text.trim() ? 'primary' : 'usual'}>
            {text.trim() ? 'Done' : 'Close'}
          </Button>
        </div>
      </form>
    );
  return (
    <div className="comment">
      <div className="actions">
        <span className="muted small grow">Your comment on {place}</span>
        <Button look="plain" onClick={() => comments.update(id, { isOpen: true })}>
          Edit
        </Button>
        <AskFirst
          label="Delete"
          look="plain"
          title="Delete this comment?"
          verb="Delete it"
          isDestructive
          run={async () => comments.remove([comment])}
        >
          <p className="comment-text">{text}</p>
        </AskFirst>
      </div>
      <p className="comment-text">{text}</p>
    </div>
  );
}
