import { head } from '../../adapters/text/text.ts';

/** A long text's start and end, which hold its subject and its conclusion, around a line that counts the rest. */
export function withoutMiddle(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const start = head(text, Math.floor(chars / 2));
  const end = text.slice(head(text, text.length - start.length).length);
  return `${start}\n[${text.length - start.length - end.length} characters are left out here.]\n${end}`;
}
