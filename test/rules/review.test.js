/** How the dashboard reads git's diffs, keeps comments in their places, and words a review. */
import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fairDiff } from '../../engine/model/fair-diff.ts';
import { locate, placeOf, reviewMessage, selectionOf } from '../../web/diff/comments.ts';
import { parseDiff } from '../../web/diff/parse.ts';
import { sideBySide } from '../../web/diff/rows.ts';
import { argumentsOf, valuesOf } from '../../web/screens/start/arguments.ts';
import { withJsonAsCode } from '../../web/text/readable.ts';
import { duration, revealed } from '../../web/ui/format.ts';
import { ownSquad } from '../support/fixtures.js';
import { makeRepository } from '../support/work.js';

const diffOf = (...hunks) => `diff --git a/f.js b/f.js\n--- a/f.js\n+++ b/f.js\n${hunks.join('\n')}\n`;
const commentOn = (file, from, to, text = 'Why?') => ({ id: 'c', text, ...placeOf(file, { file: 0, from, to }) });

test('every kind of change that git can show has its name, its size and its remark', () => {
  const squad = ownSquad({ redis: false });
  const git = makeRepository(squad, {
    'old name.txt': 'a long line that stays the same\n',
    'gone.txt': '-- a comment\n',
    'run.sh': 'true\n',
    'dos.txt': 'one\r\ntwo\r\n',
    'logo.png': '\0one',
    'b/a b/deep.txt': 'x\n',
  });
  git('mv', 'old name.txt', 'new name.txt');
  rmSync(join(squad.work, 'gone.txt'));
  chmodSync(join(squad.work, 'run.sh'), 0o755);
  symlinkSync('/etc/hosts', join(squad.work, 'link'));
  const written = {
    'dos.txt': 'one\r\n2\r\n',
    'logo.png': '\0two',
    'é "q"\t.md': '++ b/x\ndiff --git a/y b/y\rdiff --git a/z b/z',
    'empty one': '',
    'b/a b/deep.txt': 'y\n',
  };
  for (const [path, text] of Object.entries(written)) squad.write(path, text);
  git('add', '-A');

  const files = parseDiff(`${git('diff', '--cached')}\n`);
  expect(files.map(({ path, change, added, removed, remarks }) => [path, change, added, removed, ...remarks])).toEqual([
    ['b/a b/deep.txt', 'changed', 1, 1],
    ['dos.txt', 'changed', 1, 1],
    ['empty one', 'added', 0, 0, 'It is empty.'],
    ['gone.txt', 'deleted', 0, 1],
    ['link', 'added', 1, 0, 'It is a link.'],
    ['logo.png', 'changed', 0, 0, 'It is binary, or too large to show.'],
    ['new name.txt', 'renamed', 0, 0, 'It was old name.txt.'],
    ['run.sh', 'changed', 0, 0, 'It is now executable.'],
    ['é "q"\t.md', 'added', 2, 0],
  ]);
  expect(files[1].lines.slice(1)).toEqual([
    { sign: ' ', text: 'one\r', old: 1, new: 1 },
    { sign: '-', text: 'two\r', old: 2 },
    { sign: '+', text: '2\r', new: 2 },
  ]);
});

test('a file that was cut for its length says so', () => {
  const whole = diffOf('@@ -0,0 +1,500 @@', ...Array(500).fill('+a line of some length'));
  const [file] = parseDiff(fairDiff(whole, 2000).text);
  expect(file).toMatchObject({ path: 'f.js', remarks: [expect.stringContaining('too long')] });
});

test('side by side, every line is shown once and in order, on its own side', () => {
  const check = (signs) => {
    const rows = sideBySide(signs.map((sign) => ({ sign })));
    const places = (absent) => [...signs.keys()].filter((at) => signs[at] !== absent);
    expect(rows.flatMap(([left]) => left ?? [])).toEqual(places('+'));
    expect(rows.flatMap(([, right]) => right ?? [])).toEqual(places('-'));
  };
  fc.assert(fc.property(fc.array(fc.constantFrom('+', '-', ' ')), check), { seed: 1 });
});

test('a range ends with its hunk', () => {
  const [file] = parseDiff(diffOf('@@ -1,0 +1,2 @@', '+a', '+b', '@@ -9,0 +12,1 @@', '+c'));
  expect(selectionOf(file, 0, 1, 4)).toEqual({ file: 0, from: 1, to: 2 });
  expect(selectionOf(file, 0, 4, 1)).toEqual({ file: 0, from: 4, to: 4 });
});

test('a comment follows its lines, and one whose lines are gone is still sent with them', () => {
  const [before] = parseDiff(diffOf('@@ -0,0 +1,2 @@', '+first', '+see ```this```'));
  const comment = commentOn(before, 2, 2);
  const moved = parseDiff(diffOf('@@ -0,0 +1,3 @@', '+new', '+first', '+see ```this```'));
  expect(reviewMessage(moved, [comment], '')).toContain('f.js, line 3**\n\n````diff\n+see ```this```\n````\n\nWhy?');

  const changed = parseDiff(diffOf('@@ -0,0 +1,2 @@', '+first', '+other'));
  expect(locate(changed, comment)).toBeUndefined();
  expect(reviewMessage(changed, [comment], '')).toContain('line 2 of an earlier version**\n\n````diff\n+see');
});

test('among equal lines, a comment stays with its neighbours, or else lets go', () => {
  const added = (...lines) => parseDiff(diffOf(`@@ -0,0 +1,${lines.length} @@`, ...lines.map((line) => `+${line}`)));
  const [b, c] = ['b', 'c'].map((name) => [`function ${name}() {`, '  return null;', '}']);
  const comment = commentOn(added(...b, ...c)[0], 5, 5);
  expect(locate(added('one', 'two', 'three', ...b, ...c), comment)).toMatchObject({ from: 8 });
  expect(locate(added(...b, 'function c() {', '  return 1;', '}'), comment)).toBeUndefined();
});

test('a long range is quoted by its two ends', () => {
  const files = parseDiff(diffOf('@@ -1,100 +0,0 @@', ...Array.from({ length: 100 }, (_, at) => `-line ${at + 1}`)));
  const message = reviewMessage(files, [commentOn(files[0], 1, 100)], '');
  expect(message).toContain('removed lines 1-100');
  expect(message).toContain('-line 15\n … 70 more lines\n-line 86');
});

test("a form's empty field leaves the workflow its default, and the others have their types", () => {
  const properties = {
    text: { type: 'string' },
    rounds: { type: 'integer', default: 2 },
    zero: { type: 'number' },
    level: { enum: [1, 2] },
    files: { type: 'array', items: { type: 'string' } },
    sure: { type: 'boolean' },
    more: { type: 'object' },
    version: { anyOf: [{ type: 'string' }, { type: 'null' }] },
    constructor: { type: 'string' },
  };
  const typed = {
    version: '1.10',
    text: '007',
    rounds: ' ',
    zero: '0',
    level: '2',
    files: 'a b\n\n c\r\n',
    more: '{"a": 1}',
  };
  expect(valuesOf(argumentsOf({ properties, required: ['sure'] }), typed)).toEqual({
    version: '1.10',
    text: '007',
    zero: 0,
    level: 2,
    files: ['a b', 'c'],
    sure: false,
    more: { a: 1 },
  });
});

test.for([
  [949, '949 ms'],
  [9949, '9.9 s'],
  [59_600, '1 min 0 s'],
  [3_599_600, '1 h 0 min'],
])('%i ms are %s', ([ms, words]) => expect(duration(ms)).toBe(words));

test('characters that hide or turn text are spelled out, and no others', () => {
  expect(revealed('a\u202eb\u200d\u{e0041}\x1b[0m\tשלום 👩‍💻\r')).toBe(
    'a⟨U+202E⟩b⟨U+200D⟩⟨U+E0041⟩⟨U+001B⟩[0m\tשלום 👩‍💻␍',
  );
});

test.for([
  ['Done.\n{"outcome":"done"}', 'Done.\n\n\n```json\n{\n  "outcome": "done"\n}\n```'],
  ['```json\n{"a":1}\n```', '```json\n{"a":1}\n```'],
  ['{ so it goes', '{ so it goes'],
])('a reply of %j is shown as %j', ([reply, shown]) => expect(withJsonAsCode(reply)).toBe(shown));
