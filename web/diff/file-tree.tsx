/** The files of a diff under their folders. */

import { useMemo } from 'react';
import { Virtualizer } from 'virtua';
import { lastPart, revealed } from '../ui/format.ts';
import { Size } from './lines.tsx';
import type { DiffFile } from './parse.ts';

type Entry = { name: string; depth: number; file?: number };

const LETTERS = { added: 'A', deleted: 'D', renamed: 'R', changed: 'M' };

/** Git lists files folder by folder. Folders with nothing else in them share a row. */
function entriesOf(files: DiffFile[]): Entry[] {
  const entries: Entry[] = [];
  const open: string[] = [];
  const countIn = (folder: string) => files.filter(({ path }) => path.startsWith(folder)).length;
  for (const [file, { path }] of files.entries()) {
    while (open.length > 0 && !path.startsWith(open.at(-1) as string)) open.pop();
    const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    for (const [at, folder] of folders.entries()) {
      const [above = '', below] = [open.at(-1), folders[at + 1]];
      if (folder.length <= above.length || (below && countIn(below) === countIn(folder))) continue;
      entries.push({ name: folder.slice(above.length, -1), depth: open.length });
      open.push(folder);
    }
    entries.push({ name: lastPart(path), depth: open.length, file });
  }
  return entries;
}

export function FileTree({
  files,
  current,
  onPick,
}: {
  files: DiffFile[];
  current: number;
  onPick(file: number): void;
}) {
  const entries = useMemo(() => entriesOf(files), [files]);
  return (
    <nav className="tree" aria-label="Files">
      <Virtualizer data={entries}>
        {({ name, depth, file: at }) => {
          const [file, style] = [files[at ?? -1], { paddingLeft: 8 + depth * 12 }];
          if (!file || at === undefined)
            return (
              <div className="tree-row muted" style={style}>
                <span className="clip">{revealed(name)}/</span>
              </div>
            );
          return (
            <button
              type="button"
              className="tree-row"
              style={style}
              title={file.path}
              aria-current={at === current}
              onClick={() => onPick(at)}
            >
              <span className={`letter ${file.change}`} title={file.change}>
                {LETTERS[file.change]}
              </span>
              <span className="clip grow">{revealed(name)}</span>
              <Size {...file} />
            </button>
          );
        }}
      </Virtualizer>
    </nav>
  );
}
