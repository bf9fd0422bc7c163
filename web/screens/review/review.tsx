/** What the three kinds of review share: the files, the diff, and what is known about the work, side by side. */

import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useRef, useState } from 'react';
import { useStored } from '../../data/stored.ts';
import { CommentBox } from '../../diff/comment-box.tsx';
import { locate, placeOf } from '../../diff/comments.ts';
import type { DiffHandle } from '../../diff/diff-view.tsx';
import { DiffView } from '../../diff/diff-view.tsx';
import { FileTree } from '../../diff/file-tree.tsx';
import { DIFF_KEYS } from '../../diff/keys.ts';
import { Size } from '../../diff/lines.tsx';
import type { DiffFile } from '../../diff/parse.ts';
import { countOf, sizeOf } from '../../diff/parse.ts';
import type { DiffLayout } from '../../diff/rows.ts';
import type { Comments } from '../../diff/use-comments.ts';
import { Button } from '../../ui/action.tsx';
import { Segments } from '../../ui/fields.tsx';
import { counted, lastPart, revealed } from '../../ui/format.ts';
import { useIsWide } from '../../ui/media.ts';
import { Notice } from '../../ui/notice.tsx';
import { Empty, Section, Unread } from '../../ui/page.tsx';

interface Props {
  /** The reading of the diff. */
  query: UseQueryResult<unknown>;
  files: DiffFile[];
  /** Set while there is a newer diff than the one shown. */
  catchUp?(): void;
  comments?: Comments;
  /** What stands in the place of an empty diff. */
  nothing: string;
  notice?: ReactNode;
  actions: ReactNode;
  /** The checks and whatever else goes beside the diff. */
  children: ReactNode;
}

export function Review({ query, files, catchUp, comments, nothing, notice, actions, children }: Props) {
  const isWide = useIsWide();
  const [layout, setLayout] = useStored<DiffLayout>('diff-layout', 'unified');
  const [hasAside, setAside] = useStored('review-aside', true);
  const [chosenPane, setPane] = useState<'diff' | 'files' | 'about'>();
  const pane = chosenPane ?? (files.length > 0 || query.isLoading ? 'diff' : 'about');
  // Until the diff has come, no comment could be found in it.
  const isAwaited = files.length === 0 && query.isLoading;
  const [current, setCurrent] = useState(0);
  const diff = useRef<DiffHandle>(null);
  const show = (file: number, line?: number) => {
    setPane('diff');
    setCurrent(file);
    diff.current?.show(file, line);
  };
  return (
    <div className="review">
      <div className="review-bar">
        {!isWide && (
          <Segments
            label="Show"
            value={pane}
            onChange={setPane}
            options={{ diff: 'Diff', files: 'Files', about: 'Details' }}
          />
        )}
        {files.length > 0 && (
          <span className="review-size">
            {counted(countOf(files), 'file')} <Size {...sizeOf(files)} />
          </span>
        )}
        {isWide && (
          <>
            <span className="keys">
              {files.length > 0 &&
                DIFF_KEYS.map(([keys, what]) => (
                  <span key={keys}>
                    <kbd>{keys}</kbd> {what}
                  </span>
                ))}
            </span>
            <Segments
              label="Layout"
              value={layout}
              onChange={setLayout}
              options={{ unified: 'Unified', split: 'Split' }}
            />
            <Button aria-expanded={hasAside} onClick={() => setAside(!hasAside)}>
              {hasAside ? 'Hide details' : 'Details'}
            </Button>
          </>
        )}
      </div>
      <div className="review-notices">
        {notice}
        {catchUp && (
          <Notice action={<Button onClick={catchUp}>Show the new diff</Button>}>
            The work has changed since this diff was loaded.
          </Notice>
        )}
      </div>
      <div className={`review-panes ${isWide ? '' : `only-${pane}`}`}>
        <div className="pane-files">
          <FileTree files={files} current={current} onPick={show} />
        </div>
        <div className="pane-diff">
          {files.length > 0 ? (
            <DiffView
              ref={diff}
              label="The diff"
              files={files}
              layout={isWide ? layout : 'unified'}
              comments={comments}
              onFile={setCurrent}
            />
          ) : query.isLoading || query.error ? (
            <Unread query={query} />
          ) : (
            <Empty icon="diff" title={nothing} />
          )}
        </div>
        {(hasAside || !isWide) && (
          <aside className="pane-about" aria-label="Details" tabIndex={0}>
            {comments && comments.written.length > 0 && !isAwaited && (
              <CommentList files={files} comments={comments} onPick={show} />
            )}
            {children}
          </aside>
        )}
      </div>
      <div className="review-actions actions">{actions}</div>
    </div>
  );
}

function CommentList({
  files,
  comments,
  onPick,
}: {
  files: DiffFile[];
  comments: Comments;
  onPick(file: number, line: number): void;
}) {
  return (
    <Section title="Unsent comments" count={comments.written.length}>
      {comments.all.map((comment) => {
        const where = locate(files, comment);
        const name = `${revealed(lastPart(comment.path))}, ${where ? placeOf(files[where.file] as DiffFile, where).place : comment.place}`;
        if (!where)
          return (
            <CommentBox key={comment.id} comment={comment} comments={comments} place={`${name} (not in this diff)`} />
          );
        return (
          comment.text && (
            <button key={comment.id} type="button" className="option" onClick={() => onPick(where.file, where.to)}>
              <span className="option-tradeoff">{name}</span>
              <span className="clip">{comment.text}</span>
            </button>
          )
        );
      })}
    </Section>
  );
}
