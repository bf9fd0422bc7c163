/** The engine marks the next step, and each front says it in its own words. */
import { expect, test } from 'vitest';
import { wordingFor } from '../../cli/http/route-table.ts';
import { COMMAND_WORDING, LIBRARY_WORDING } from '../../client/wording.ts';
import { argumentNamed, inWords, stepTo, textInWords } from '../../engine/base/next-step.ts';
import { TOOL_WORDING } from '../../mcp/wording.ts';

const WORDINGS = [COMMAND_WORDING, TOOL_WORDING, LIBRARY_WORDING, wordingFor({ req: { header() {} } })];

test.for([
  [
    stepTo('jobs.wait', { job_id: 'job_1' }),
    [
      '`squad wait job_1`',
      'wait_subagent {job_id: "job_1"}',
      '`jobs.wait({job_id: "job_1"})`',
      '`POST /v1/jobs/job_1/wait`',
    ],
  ],
  [
    stepTo('tasks.decide', { plan: 'p', task: 'a', action: 'reopen' }),
    [
      '`squad tasks reopen p:a`',
      'update_task {plan: "p", task: "a", action: "reopen"}',
      '`tasks.decide({plan: "p", task: "a", action: "reopen"})`',
      '`POST /v1/plans/p/tasks/a/reopen`',
    ],
  ],
  [
    stepTo('subagents.sync', { alias: 'my ‹fix› = 1' }),
    [
      "`squad subagents sync 'my ‹fix› = 1'`",
      'subagent {action: "sync", alias: "my ‹fix› = 1"}',
      '`subagents.sync({alias: "my ‹fix› = 1"})`',
      '`POST /v1/subagents/sync` with {alias: "my ‹fix› = 1"}',
    ],
  ],
  [stepTo('up', { store: 'private' }), Array(4).fill('`squad up --store private`')],
  [argumentNamed('checks'), ['--check', 'checks', 'checks', 'checks']],
])('%s', ([mark, expected]) => {
  expect(WORDINGS.map((wording) => textInWords(mark, wording))).toEqual(expected);
});

test('what a model wrote keeps its marks, and a broken mark harms nothing', () => {
  const mark = stepTo('jobs.list');
  const result = {
    reply: mark,
    output: { reason: mark },
    notices: [mark],
    reason: '‹squad jobs.wait job_id=%E0› ‹squad constructor›',
  };
  expect(inWords(result, COMMAND_WORDING)).toEqual({
    reply: mark,
    output: { reason: mark },
    notices: ['`squad jobs ls`'],
    reason: expect.stringMatching(/^`squad wait \S+` `squad constructor`$/),
  });
});

test('words that someone quoted in the same brackets stay as they are', () => {
  const report = { summary: 'Der Knopf heisst jetzt ‹send›, nicht ‹trust me›.' };
  expect(inWords(report, COMMAND_WORDING)).toEqual(report);
});
