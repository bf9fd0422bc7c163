import { expect, test } from 'vitest';
import { MAX_REPLY_CHARS, ReplyBuffer } from '../../adapters/text/text.ts';

const MARK = /\n\[(\d+) characters over the reply limit are left out here\]\n/;

function gathered(text, pieceChars) {
  const buffer = new ReplyBuffer();
  for (let at = 0; at < text.length; at += pieceChars) buffer.add(text.slice(at, at + pieceChars));
  return buffer.text;
}

test.each([1000, 65_536, 3 * MAX_REPLY_CHARS])('a reply in pieces of %i keeps its start and its end', (pieceChars) => {
  const whole = 'x'.repeat(MAX_REPLY_CHARS);
  expect(gathered(whole, pieceChars) === whole).toBe(true);

  for (const fruits of [MAX_REPLY_CHARS / 2, MAX_REPLY_CHARS]) {
    const text = `First${'🍑'.repeat(fruits)}Last?`;
    const [start, dropped, end] = gathered(text, pieceChars).split(MARK);
    expect([text.startsWith(start), text.endsWith(end)]).toEqual([true, true]);
    expect([start.slice(0, 5), end.slice(-5)]).toEqual(['First', 'Last?']);
    expect([start.isWellFormed(), end.isWellFormed()]).toEqual([true, true]);
    expect(start.length + end.length).toBeLessThanOrEqual(MAX_REPLY_CHARS);
    expect(start.length + Number(dropped) + end.length).toBe(text.length);
  }
});
