/** A git diff as files of numbered lines. */
import { parsePatch, type StructuredPatch } from 'diff';

export interface Line {
  /** `@` begins a hunk, and `\` is a remark of git's on the line before. */
  sign: ' ' | '+' | '-' | '@' | '\\';
  text: string;
  old?: number;
  new?: number;
}

export interface DiffFile {
  path: string;
  change: 'added' | 'deleted' | 'renamed' | 'changed';
  /** What its lines do not show, such as an earlier name. */
  remarks: string[];
  lines: Line[];
  added: number;
  removed: number;
}

const START = 'diff --git ';
const MODES: Record<string, string> = {
  '100644': 'a plain file',
  '100755': 'executable',
  '120000': 'a link',
  '160000': 'a submodule',
};

export function parseDiff(diff: string): DiffFile[] {
  return `\n${diff}`.split(`\n${START}`).slice(1).map(parseFile);
}

function parseFile(section: string): DiffFile {
  const patch = patchOf(`${START}${section.replace(/\n$/, '')}\n`);
  const [head = '', ...rest] = section.split('\n');
  if (!patch) {
    const lines = rest.map((text): Line => ({ sign: '\\', text }));
    const remarks = ['The diff is too long to show whole. This file has only its share of it.'];
    return { path: / "?b\/(.*?)"?$/.exec(head)?.[1] ?? head, change: 'changed', remarks, lines, added: 0, removed: 0 };
  }
  const [before, after] = [patch.oldFileName?.replace(/^a\//, ''), patch.newFileName?.replace(/^b\//, '')];
  const lines = patch.hunks.flatMap(linesOf);
  const { isCreate, isDelete, isRename, isBinary, oldMode = '100644', newMode = oldMode } = patch;
  const remarks = [
    isRename && `It was ${before}.`,
    isBinary && 'It is binary, or too large to show.',
    oldMode !== newMode && `It is ${isCreate ? '' : 'now '}${MODES[newMode] ?? newMode}.`,
    /^index \S+ 120000$/.test(rest[0] ?? '') && 'It is a link.',
    isCreate && !isBinary && lines.length === 0 && 'It is empty.',
  ];
  return {
    path: (isDelete ? before : after) ?? head,
    change: isCreate ? 'added' : isDelete ? 'deleted' : isRename ? 'renamed' : 'changed',
    remarks: remarks.filter((remark) => typeof remark === 'string'),
    lines,
    added: lines.filter(({ sign }) => sign === '+').length,
    removed: lines.filter(({ sign }) => sign === '-').length,
  };
}

/** Undefined for a file that Squad has cut in mid-hunk. */
function patchOf(text: string): StructuredPatch | undefined {
  try {
    return parsePatch(text)[0];
  } catch {
    return undefined;
  }
}

function linesOf({ oldStart, newStart, oldLines, newLines, lines }: StructuredPatch['hunks'][number]): Line[] {
  let [old, now] = [oldStart, newStart];
  const numbered = lines.map((line): Line => {
    const [sign, text] = [(line[0] ?? ' ') as Line['sign'], line.slice(1)];
    if (sign === '\\') return { sign, text: text.trim() };
    return { sign, text, old: sign === '+' ? undefined : old++, new: sign === '-' ? undefined : now++ };
  });
  const [start, count] = newLines > 0 ? [newStart, newLines] : [oldStart, oldLines];
  return [{ sign: '@', text: count > 1 ? `Lines ${start}–${start + count - 1}` : `Line ${start}` }, ...numbered];
}

export const isCode = (line: Line | undefined) => line !== undefined && (line.old ?? line.new) !== undefined;

export function sizeOf(files: DiffFile[]) {
  return files.reduce((sum, { added, removed }) => ({ added: sum.added + added, removed: sum.removed + removed }), {
    added: 0,
    removed: 0,
  });
}

/** Git shows a file that has become a link twice. */
export const countOf = (files: DiffFile[]) => new Set(files.map(({ path }) => path)).size;
