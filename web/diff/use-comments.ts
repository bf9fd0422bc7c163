import { randomId, readStored, useStored } from '../data/stored.ts';
import type { Comment } from './comments.ts';

const NONE: Comment[] = [];

/** The unsent comments on one subject. Each keystroke is stored, so a reload loses nothing. */
export function useComments(subject: string) {
  const key = `comments:${subject}`;
  const [all, set] = useStored(key, NONE);
  const change = (edit: (comments: Comment[]) => Comment[]) => {
    const next = edit(readStored(key) ?? []);
    set(next.length > 0 ? next : undefined);
  };
  return {
    all,
    /** Those that say something. */
    written: all.filter(({ text }) => text.trim()),
    /** Begins one, and puts away any other that is being written. */
    add: (fields: Omit<Comment, 'id' | 'text'> & { text?: string }) =>
      change((comments) => [
        ...comments.filter(({ text }) => text.trim()).map((comment) => ({ ...comment, isOpen: false })),
        { text: '', ...fields, id: randomId(), isOpen: true },
      ]),
    update: (id: string, fields: Partial<Comment>) =>
      change((comments) => comments.map((comment) => (comment.id === id ? { ...comment, ...fields } : comment))),
    /** One that was edited in another tab meanwhile stays. */
    remove: (gone: Comment[]) =>
      change((comments) => comments.filter(({ id, text }) => !gone.some((one) => one.id === id && one.text === text))),
  };
}

export type Comments = ReturnType<typeof useComments>;
