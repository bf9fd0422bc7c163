import { expect, test } from 'vitest';
import { mayAnswer, readerOf } from '../../engine/core/shown.ts';

const SENT = 100;
const question = (shown_to) => ({ kind: 'question', shown_to });

test.for([
  ['the one question that its sender was shown', [question({ me: 99 })], true],
  ['a question that others were shown too', [question({ other: 1, me: 99 })], true],
  ['a question that nobody was shown', [question(undefined)], false],
  ['a question that only someone else was shown', [question({ other: 1 })], false],
  ['a question that was shown after the message was sent', [question({ me: 101 })], false],
  ['one of two questions', [question({ me: 1 }), question({ me: 1 })], false],
  ['a permission', [{ kind: 'permission', shown_to: { me: 1 } }], false],
  ['a plan', [{ kind: 'plan', shown_to: { me: 1 } }], false],
  ['nothing', [], false],
])('a message answers %s: %j gives %s', ([, pending, answers]) => {
  expect(mayAnswer(pending, 'me', SENT)).toBe(answers);
});

test('a subagent is one reader through every front, and each main agent and shell is its own', () => {
  const [agent, shell] = [{ id: 'main' }, () => 'shell 7'];
  const callers = [{ subagentId: 'sub', agent }, { subagentId: 'sub', shell }, { agent, shell }, { shell }, {}];
  expect(callers.map(readerOf)).toEqual(['sub', 'sub', 'main', 'shell 7', 'program']);
});
