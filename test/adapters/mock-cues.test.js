import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { promptOf, testWithBench } from './bench.js';
import { mockSubject } from './mock-subject.js';

const test = testWithBench(mockSubject);
const send = (conversation, text) => conversation.turn(promptOf(text));

function openWithCues(bench, cues) {
  const file = join(bench.scratch.work, 'cues.json');
  writeFileSync(file, JSON.stringify(cues));
  return bench.open({ command: [...bench.place.command, '--cues', file] });
}

test('the first cue that a message contains is played, and any other message is echoed', async ({ bench }) => {
  const conversation = await openWithCues(bench, { 'the loader': ['say a[0]', 'say two'], Rename: ['say renamed'] });
  for (const [prompt, reply] of [
    ['Rename the loader.', 'a[0]\ntwo'],
    ['Rename it.', 'renamed'],
    ['Rename the loader.', 'a[0]\ntwo'],
    ['[squad] Answer: Rename', 'renamed'],
    ['[say own]', 'own'],
    ['Hello.\n\n---\nInstructions', 'mock: Hello.'],
    ['Hello.\n\nWhen you have finished, Squad runs these checks, which must pass:\n- true', 'mock: Hello.'],
  ]) {
    expect(await send(conversation, prompt)).toEqual({ end: 'completed', reply });
  }
});

test.for([
  [{ a: ['shout hi'] }, '"shout" is not a directive'],
  [{ a: 'say hi' }, '"a" takes a list'],
])('the cues %j are refused', async ([cues, cause], { bench }) => {
  const { failure } = await send(await openWithCues(bench, cues), 'hello');
  expect(failure).toMatchObject({ kind: 'invalid', message: expect.stringContaining(cause) });
});

test('[edit] makes and changes a file, and changes nothing more when it is repeated', async ({ bench }) => {
  const conversation = await bench.open();
  for (const [prompt, content, reply = 'mock: done'] of [
    ['[edit src/a.txt ==> one two]', 'one two'],
    ['[edit src/a.txt two ==> two $& three]', 'one two $& three'],
    ['[edit src/a.txt two ==> two $& three]', 'one two $& three'],
    ['[edit src/a.txt one two $& ==> 1]', '1 three'],
    ['[edit src/a.txt four ==> 4]', '1 three', 'failed: the text to replace is not in the file'],
  ]) {
    expect((await send(conversation, prompt)).reply).toBe(reply);
    expect(readFileSync(join(bench.scratch.work, 'src/a.txt'), 'utf8')).toBe(content);
  }
});

test('[tool] shows a call, and [cost] sets what the turn cost', async ({ bench }) => {
  const { reply } = await send(await bench.open(), '[tool Grep a|b in src | 2 | matches] [cost 0.25] [say found]');
  expect(reply).toBe('found');
  expect(bench.eventsOf('tool_start')).toMatchObject([{ name: 'Grep', summary: 'a|b in src' }]);
  expect(bench.eventsOf('tool_end')).toMatchObject([{ ok: true, output: '2 | matches' }]);
  expect(JSON.stringify(bench.eventsOf('usage'))).toContain('"cost_usd":0.25');
});

test('a failure can be worded, and a misused directive says what it takes', async ({ bench }) => {
  const conversation = await bench.open();
  for (const [prompt, message] of [
    ['[fail invalid x1 | 400 Too large]', '400 Too large'],
    ['[fail invalid x1 | 400 Too large]', undefined],
    ['[cost much]', "The mock's [cost] takes an amount of dollars, such as 0.25"],
    ['[edit a.txt]', "The mock's [edit] takes PATH OLD ==> NEW"],
  ]) {
    expect((await send(conversation, prompt)).failure?.message).toBe(message);
  }
});
