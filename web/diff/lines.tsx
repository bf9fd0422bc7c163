/** The rows of a diff. */

import { useMemo, useState } from 'react';
import { Tokens } from '../text/code.tsx';
import { Button } from '../ui/action.tsx';
import { counted, lastPart, revealed } from '../ui/format.ts';
import { Icon } from '../ui/icon.tsx';
import type { Painter } from './paint.ts';
import type { DiffFile, Line } from './parse.ts';
import { isCode } from './parse.ts';

const SHOWN_CHARS = 2000;
const LOOKS = { '+': 'added', '-': 'removed', ' ': 'same', '@': 'hunk', '\\': 'hunk' };

export function Size({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="size">
      {added > 0 && <span className="good">+{added.toLocaleString('en')}</span>}
      {removed > 0 && <span className="bad">−{removed.toLocaleString('en')}</span>}
    </span>
  );
}

export function FileHead({ file, isFolded, onFold }: { file: DiffFile; isFolded: boolean; onFold(): void }) {
  const name = lastPart(file.path);
  return (
    <button type="button" className="file-head" tabIndex={-1} aria-expanded={!isFolded} onClick={onFold}>
      <Icon name="chevron" />
      <span className="file-path">
        <span className="muted">{revealed(file.path.slice(0, -name.length))}</span>
        {revealed(name)}
      </span>
      {file.change !== 'changed' && <span className="tag quiet">{file.change}</span>}
      <Size {...file} />
    </button>
  );
}

interface LineProps {
  file: DiffFile;
  at: number;
  /** Which numbers it shows. */
  sides: ('old' | 'new')[];
  painter: Painter;
  isMarked: boolean;
  onPick?(extending: boolean): void;
}

export function DiffLine({ file, at, sides, painter, isMarked, onPick }: LineProps) {
  const line = file.lines[at] as Line;
  const [isWhole, setWhole] = useState(false);
  const tokens = useMemo(() => (isCode(line) ? painter.tokensOf(file, at) : []), [painter, file, at, line]);
  if (!isCode(line)) return <div className="line hunk">{revealed(line.text)}</div>;

  const hidden = isWhole ? 0 : line.text.length - SHOWN_CHARS;
  const numbers = sides.map((side) => <span key={side} data-number={line[side]} />);
  const name = line.new === undefined ? `removed line ${line.old}` : `line ${line.new}`;
  return (
    <div className={`line ${LOOKS[line.sign]}${isMarked ? ' marked' : ''}`}>
      {onPick ? (
        <button
          type="button"
          className="gutter"
          tabIndex={-1}
          aria-label={`Comment on ${name} of ${file.path}`}
          onClick={({ shiftKey }) => onPick(shiftKey)}
        >
          {numbers}
        </button>
      ) : (
        <span className="gutter">{numbers}</span>
      )}
      <span className="line-sign">{line.sign}</span>
      <code>
        <Tokens tokens={hidden > 0 ? [{ text: line.text.slice(0, SHOWN_CHARS) }] : tokens} />
        {hidden > 0 && (
          <Button look="plain" onClick={() => setWhole(true)}>
            Show {counted(hidden, 'more character')}
          </Button>
        )}
      </code>
    </div>
  );
}
