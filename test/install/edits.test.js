import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { jsonc } from '../../cli/install/edit/json.ts';
import { SettingsFile } from '../../cli/install/edit/settings-file.ts';
import { toml } from '../../cli/install/edit/toml.ts';
import { makeScratch } from '../support/scratch.js';

const { root } = makeScratch();
afterAll(() => rmSync(root, { recursive: true }));

function edited(syntax, text, change, found) {
  const path = join(root, 'settings');
  writeFileSync(path, text);
  const file = new SettingsFile(path, syntax, found);
  change(file);
  return file.steps()[0]?.content ?? text;
}

const read = (syntax, text) => JSON.parse(JSON.stringify(syntax.parse(text.replace(/^\ufeff/, ''))));

function onlyAdds(before, after) {
  let matched = 0;
  for (let at = 0; at < after.length; at++) if (after[at] === before[matched]) matched++;
  return matched === before.length;
}

const some = (...choices) => fc.constantFrom(...choices);
const word = fc.string({ unit: some(...'a "\'\\#/*,=[]{}$&é\t\x7f😀'), maxLength: 8 });
const remark = word.map((text) => text.replaceAll('\x7f', '').replaceAll('*', ''));
const entry = fc.record({ command: word, args: fc.array(word, { maxLength: 2 }), env: fc.record({ A: word }) });
const encoded = (texts) =>
  fc.tuple(some('', '\ufeff'), texts, some('\n', '\r\n')).map(([mark, text, eol]) => mark + text.replaceAll('\n', eol));

const gap = fc.oneof(
  some('', ' ', '\n', '\n\t', '\n\n    '),
  remark.map((text) => ` // ${text}\n  `),
  remark.map((text) => `/* ${text} */`),
);
const object = (members) =>
  fc
    .tuple(fc.tuple(...members.map((member) => fc.tuple(gap, member, gap))), some('', ','), gap)
    .map(([parts, comma, end]) => `{${parts.map((part) => part.join('')).join(',')}${comma}${end}}`);
const member = (key, value) => fc.tuple(gap, value).map(([space, text]) => `"${key}":${space}${text}`);
const quoted = word.map((text) => JSON.stringify(text));
const jsoncText = object([
  member('squad', quoted),
  member('servers', object([member('one', object([member('squad', quoted)])), member('two', quoted)])),
  member('big', some('1e3', '[ 1, /* , */ 2, ]', '12345678901234567890')),
]);

const noise = fc.oneof(
  some('', '  ', '# [servers.squad]'),
  remark.map((text) => `# ${text}`),
);
const tomlValue = some(
  '"""\n[servers.squad]\ncommand = "\\"""\n""""',
  "'''\n[servers.squad] '''''",
  '[\n  "]", # ] ,\n  [1, 2],\n]',
  '{ a.b = "}", "c d" = [ { e = 1 } ] }',
  '1979-05-27 07:32:00Z # when',
  "'C:\\#'",
  '1_000',
);
const servers = some(
  '[servers.one]\nsquad = 1',
  '[ servers . "one" ] # first\n\tsquad = 1\n[servers.one.env]',
  '[servers]\none = { squad = 1 }',
  'servers.one.squad = 1',
  'servers = { one = { squad = 1 } }',
);
const tomlText = fc
  .tuple(noise, tomlValue, noise, servers, noise, tomlValue, noise, some('', '\n', '\n\n'))
  .map(([a, first, b, middle, c, last, d, end]) =>
    [a, `top = ${first}`, b, middle, c, '[[later]]', `'squad' = ${last}`, d + end].join('\n'),
  );

test.each([
  ['JSONC', jsonc, jsoncText],
  ['TOML', toml, tomlText],
])('%s: an entry goes in, changes and comes out, and no other byte moves', (_name, syntax, texts) => {
  const path = ['servers', 'squad'];
  const property = fc.property(encoded(texts), entry, entry, (original, first, second) => {
    const before = read(syntax, original);
    const holding = (squad) => ({ ...before, servers: { ...before.servers, squad } });

    const added = edited(syntax, original, (file) => file.set(path, first));
    expect(read(syntax, added)).toEqual(holding(first));
    expect(onlyAdds(original, added)).toBe(true);
    if (original.includes('\r\n')) expect(added).not.toMatch(/[^\r]\n/);
    expect(edited(syntax, added, (file) => file.set(path, first))).toBe(added);

    const changed = edited(syntax, added, (file) => {
      file.set(path, { ...second, timeout: 5 });
      file.include([...path, 'args'], 'more');
    });
    expect(read(syntax, changed)).toEqual(holding({ ...second, args: [...second.args, 'more'], timeout: 5 }));
    expect(edited(syntax, changed, (file) => file.remove(path))).toBe(original);
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test.each([
  'a = 1\n',
  '[permission]\nguard = true\n',
  '[[permission.rules]]\npattern = "Bash" # mine\n\n[other]\n',
  '[permission]\nrules = [\n  { pattern = "Bash" }, # mine\n]\n',
  'permission.rules = []',
])('a TOML rule is added to and taken from %j', (original) => {
  const path = ['permission', 'rules'];
  const rule = { decision: 'allow', pattern: 'x' };
  const added = edited(toml, original, (file) => file.include(path, rule));
  expect(read(toml, added).permission.rules).toEqual([...(read(toml, original).permission?.rules ?? []), rule]);
  expect(edited(toml, added, (file) => file.exclude(path, rule), { text: original })).toBe(original);
});

test('comments around a removed JSONC entry stay', () => {
  const text = '{ // one\n  "squad": {}, /* two */ "b": 1 // three\n}';
  expect(edited(jsonc, text, (file) => file.remove(['squad']))).toBe('{ // one\n   /* two */ "b": 1 // three\n}');
});
