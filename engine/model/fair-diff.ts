/** Fits a diff into a prompt so that no file crowds out another. */
import { head } from '../../adapters/text/text.ts';
import { isGenerated, isLockFile } from './file-kinds.ts';

/** The most of a diff that a reviewer is handed. */
export const REVIEW_CHARS = 200_000;
/** Characters kept of each generated file when they do not all fit. More would be paid for, and not read. */
const GENERATED_CHARS = 4000;
const CUT_MARK = '[The rest of the changes to this file is left out.]\n';
/** Matches the diff of a file that git takes for binary, or of the LFS pointer that stands for one. */
const OPAQUE = /^Binary files .* and (?!\/dev\/null)|^\+oid sha256:[0-9a-f]{64}$/m;
/** Matches media files, whose content nobody expects to read in a diff. */
const MEDIA = /\.(png|jpe?g|gif|webp|avif|ico|bmp|pdf|woff2?|ttf|otf|eot|mp[34]|wav|ogg|webm|mov)$/i;

interface Part {
  path: string;
  text: string;
}

export interface FairDiff {
  text: string;
  /** Something is left out of `text`. */
  isCut: boolean;
  /** The files whose changes are not all in `text`. Lock files and binary media do not count. */
  unseen: string[];
}

/** Lists every file, then gives each its share of `maxChars`. Generated files come last, and get what is left. */
export function fairDiff(diff: string, maxChars: number): FairDiff {
  const parts = partsOf(diff);
  const [written, generated] = [
    parts.filter(({ path }) => !isGenerated(path)),
    parts.filter(({ path }) => isGenerated(path)),
  ];
  const list = listOf([...written, ...generated], maxChars / 2);
  const first = shared(written, maxChars - list.length);
  const room = maxChars - list.length - sizeOf(first);
  const last = shared(generated, sizeOf(generated) > room ? Math.min(room, generated.length * GENERATED_CHARS) : room);
  const shown = [...first, ...last];
  const isCut = ({ text }: Part) => text.endsWith(CUT_MARK);
  const isOpaque = ({ path, text }: Part) => OPAQUE.test(text) && !MEDIA.test(path);
  const text = [list, ...shown.map((part) => part.text)].join('');
  return {
    // Only with thousands of files is there no room even for their first lines.
    text: text.length > maxChars ? `${head(text, maxChars)}\n[The other files are left out.]\n` : text,
    isCut: shown.some(isCut),
    unseen: shown.filter((part) => (isCut(part) || isOpaque(part)) && !isLockFile(part.path)).map(({ path }) => path),
  };
}

export function fileList(diff: string): string {
  return listOf(partsOf(diff), Number.POSITIVE_INFINITY);
}

/** Splits a diff by file. Content lines begin with a sign, so none can pass for the start of another file. */
function partsOf(diff: string): Part[] {
  return diff
    .split(/(?<=^|\n)(?=diff --git )/)
    .filter((text) => text.startsWith('diff --git '))
    .map((text) => {
      const names = text.slice('diff --git '.length, text.indexOf('\n'));
      const renamed = /\n(?:rename|copy) to (.*)/.exec(text.split('\n@@', 1)[0] ?? '')?.[1];
      // Without a rename, the line has the same name twice, and that name may hold spaces.
      const path = renamed ?? names.slice((names.length + 1) / 2).replace(/^("?)b\//, '$1');
      return { path: path.replace(/^"(.*)"$/, '$1'), text };
    });
}

function listOf(parts: Part[], maxChars: number): string {
  if (parts.length === 0) return '';
  const lines = parts.map(({ path, text }) => {
    const body = text.slice(Math.max(0, text.indexOf('\n@@')));
    const counts = text.includes('\n@@') ? ` +${body.split('\n+').length - 1} -${body.split('\n-').length - 1}` : '';
    return `  ${path}${text.endsWith(CUT_MARK) ? '' : counts}${isGenerated(path) ? ' (generated)' : ''}\n`;
  });
  let room = maxChars;
  const fitting = lines.filter(({ length }) => {
    room -= length;
    return room >= 0;
  });
  const more = lines.length - fitting.length;
  return `Files changed (${parts.length}):\n${fitting.join('')}${more > 0 ? `  and ${more} more\n` : ''}\n`;
}

const sizeOf = (parts: Part[]) => parts.reduce((sum, { text }) => sum + text.length, 0);

/** Shares `chars` equally among the files. What the small ones do not need goes to the large ones. */
function shared(parts: Part[], chars: number): Part[] {
  const shares = new Map<Part, string>();
  let room = Math.max(0, chars);
  for (const [index, part] of parts.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const text = cutTo(part.text, Math.floor(room / (parts.length - index)));
    shares.set(part, text);
    room = Math.max(0, room - text.length);
  }
  return parts.map((part) => ({ path: part.path, text: shares.get(part) ?? '' }));
}

/** Cuts one file's diff at a line end. The first line stays, so a diff that is cut again still has every file. */
function cutTo(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const kept = head(text, Math.max(0, chars - CUT_MARK.length));
  return `${text.slice(0, Math.max(kept.lastIndexOf('\n'), text.indexOf('\n')) + 1)}${CUT_MARK}`;
}

/** The most of a diff that a person or a program is given. */
export const SHOWN_DIFF_CHARS = 16_000_000;
