/** A diff of any length, with its comments. */

import type { KeyboardEvent, Ref } from 'react';
import { useEffect, useImperativeHandle, useMemo, useRef, useState } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { useHighlighter } from '../text/highlight.ts';
import { revealed } from '../ui/format.ts';
import { CommentBox } from './comment-box.tsx';
import type { Comment, Selection } from './comments.ts';
import { locate, placeOf, selectionOf } from './comments.ts';
import { rowAfterKey, selectedBy } from './keys.ts';
import { DiffLine, FileHead } from './lines.tsx';
import { Painter } from './paint.ts';
import type { DiffFile } from './parse.ts';
import type { DiffLayout, DiffRow } from './rows.ts';
import { rowsOf } from './rows.ts';
import type { Comments } from './use-comments.ts';

export interface DiffHandle {
  /** Scrolls to a file, or to one of its lines. */
  show(file: number, line?: number): void;
}

interface Props {
  files: DiffFile[];
  layout: DiffLayout;
  label: string;
  comments?: Comments;
  /** Told which file is at the top. */
  onFile?(file: number): void;
  ref?: Ref<DiffHandle>;
}

const LINE_HEIGHT = 20;

export function DiffView({ files, layout, label, comments, onFile, ref }: Props) {
  const [folded, setFolded] = useState(new Set<string>());
  const rows = useMemo(() => rowsOf(files, layout, folded), [files, layout, folded]);
  const highlighter = useHighlighter();
  // biome-ignore lint/correctness/useExhaustiveDependencies: what it has painted goes with the files
  const painter = useMemo(() => new Painter(highlighter), [highlighter, files]);
  const [list, frame] = [useRef<VirtualizerHandle>(null), useRef<HTMLElement>(null)];
  /** The keyboard's place: the row where its range began, and the row that it is on. */
  const [cursor, setCursor] = useState<{ rows: DiffRow[]; anchor: number; row: number }>();
  const [wanted, setWanted] = useState<{ file: number; line?: number }>();
  const [top, setTop] = useState<number>();
  const here = cursor?.rows === rows ? cursor : undefined;
  const placed = useMemo(
    () =>
      (comments?.all ?? []).flatMap((comment) => {
        const where = locate(files, comment);
        return where ? [{ comment, where }] : [];
      }),
    [files, comments?.all],
  );

  const fold = (file: number, isFolded: boolean) => {
    const { path } = files[file] as DiffFile;
    if (folded.has(path) !== isFolded)
      setFolded(new Set(isFolded ? [...folded, path] : [...folded].filter((other) => other !== path)));
  };
  useImperativeHandle(ref, () => ({
    show(file, line) {
      fold(file, false);
      setWanted({ file, line });
    },
  }));
  useEffect(() => {
    if (!wanted) return;
    const row = rows.findIndex(
      ({ file, lines }) => file === wanted.file && (wanted.line === undefined || lines?.includes(wanted.line)),
    );
    list.current?.scrollToIndex(row, { align: wanted.line === undefined ? 'start' : 'center' });
    setCursor({ rows, anchor: row, row });
    setWanted(undefined);
  }, [wanted, rows, list]);

  /** A second pick makes a range, with Shift or, as on a phone, while nothing has been typed. */
  function pick(file: number, line: number, extending: boolean) {
    const open = placed.find(
      ({ comment, where }) => comment.isOpen && where.file === file && (extending || !comment.text),
    );
    const anchor = !open ? line : line < open.where.from ? open.where.to : open.where.from;
    const selection = selectionOf(files[file] as DiffFile, file, anchor, line);
    const isReached = line >= selection.from && line <= selection.to;
    const place = placeOf(files[file] as DiffFile, isReached ? selection : { file, from: line, to: line });
    setCursor(undefined);
    if (open && isReached) comments?.remove([open.comment]);
    comments?.add({ ...place, ...(open && isReached && { text: open.comment.text }) });
  }

  const chosen = here && selectedBy(files, rows[here.anchor], rows[here.row]);
  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== frame.current || event.ctrlKey || event.metaKey || event.altKey || !list.current) return;
    const from = here?.row ?? list.current.findItemIndex(list.current.scrollOffset);
    const row = rows[from];
    const next = here || !/^(Arrow|[jk])/i.test(event.key) ? rowAfterKey(files, rows, from, event.key) : from;
    if (next !== undefined) {
      setCursor({
        rows,
        row: next,
        anchor: event.shiftKey && here && rows[next]?.file === rows[here.anchor]?.file ? here.anchor : next,
      });
      list.current.scrollToIndex(next, {
        align: /^[np]$/.test(event.key) ? 'start' : 'nearest',
        offset: next < from && rows[next]?.lines ? -2 * LINE_HEIGHT : 0,
      });
    } else if (event.key !== 'c' && event.key !== 'Enter') return;
    else if (chosen) comments?.add(placeOf(files[chosen.file] as DiffFile, chosen));
    else if (row?.kind === 'head') fold(row.file, !folded.has(files[row.file]?.path ?? ''));
    event.preventDefault();
  }

  const marks = [...placed.map(({ where }) => where), ...(chosen ? [chosen] : [])];
  const head = (at: number) => {
    const file = files[at] as DiffFile;
    return <FileHead file={file} isFolded={folded.has(file.path)} onFold={() => fold(at, !folded.has(file.path))} />;
  };
  const box = (comment: Comment, where: Selection) => (
    <CommentBox
      key={comment.id}
      comment={comment}
      place={placeOf(files[where.file] as DiffFile, where).place}
      comments={comments as Comments}
      onClose={() => frame.current?.focus()}
    />
  );

  function draw(row: DiffRow, index: number) {
    const file = files[row.file] as DiffFile;
    if (row.kind === 'end') return <div className="file-end" />;
    if (row.kind === 'head')
      return <div className={here?.row === index ? 'file-top at' : 'file-top'}>{head(row.file)}</div>;
    if (!row.lines) return <p className="file-body file-remarks">{revealed(file.remarks.join(' '))}</p>;
    const { lines } = row;
    const isOneSided = file.change === 'added' || file.change === 'deleted';
    return (
      <div className="file-body">
        <div className={lines.length > 1 ? 'pair' : undefined}>
          {lines.map((at, side) => {
            const sides =
              lines.length > 1 ? [side ? 'new' : 'old'] : isOneSided ? [file.added ? 'new' : 'old'] : ['old', 'new'];
            if (at === undefined) return <div key={sides[0]} className="line blank" />;
            return (
              <DiffLine
                key={sides[0]}
                file={file}
                at={at}
                sides={sides as ('old' | 'new')[]}
                painter={painter}
                isMarked={marks.some((mark) => mark.file === row.file && at >= mark.from && at <= mark.to)}
                onPick={comments && ((extending) => pick(row.file, at, extending))}
              />
            );
          })}
        </div>
        {placed.map(({ comment, where }) => where.file === row.file && lines.includes(where.to) && box(comment, where))}
      </div>
    );
  }

  function onScroll(offset: number) {
    const row = rows[list.current?.findItemIndex(offset + 1) ?? 0];
    setTop(row?.lines ? row.file : undefined);
    if (row) onFile?.(row.kind === 'end' ? Math.min(row.file + 1, files.length - 1) : row.file);
  }

  return (
    <div className="diff">
      {top !== undefined && files[top] && <div className="file-top pinned">{head(top)}</div>}
      <section ref={frame} className="diff-scroll" tabIndex={0} aria-label={label} onKeyDown={onKeyDown}>
        <Virtualizer ref={list} data={rows} itemSize={LINE_HEIGHT} bufferSize={400} onScroll={onScroll}>
          {draw}
        </Virtualizer>
      </section>
      <p className="unseen" aria-live="polite">
        {chosen && spoken(files[chosen.file] as DiffFile, chosen)}
      </p>
    </div>
  );
}

function spoken(file: DiffFile, selection: Selection): string {
  const { place, quote } = placeOf(file, selection);
  return `${place}: ${quote.at(-1)?.slice(0, 200)}`;
}
