/** What a reviewer's answers come to, and how long they stand. */
import { describe, expect, test } from 'vitest';
import { withDefaults } from '../../engine/model/plan-spec.ts';
import { scorecardKey, scoreReview, standingScorecard } from '../../engine/plans/review.ts';

const spec = withDefaults({ id: 'a', objective: 'Add the flag', acceptance: ['it parses', 'it is documented'] });
const answersOf = (results) => Object.entries(results).map(([id, result]) => ({ id, result }));

describe('a review', () => {
  test.for([
    ['pass', { A1: 'pass', A2: 'pass' }, 'pass'],
    ['pass', { ' a1': 'pass', a2: 'pass' }, 'pass'],
    ['pass', { A1: 'pass', A2: 'fail' }, 'fail'],
    ['pass', { A1: 'partial', A2: 'pass' }, 'fail'],
    ['pass', { A1: 'pass', A2: 'not_applicable' }, 'fail'],
    ['pass', { A1: 'fail' }, 'fail'],
    ['pass', { A1: 'pass' }, 'could_not_run'],
    ['pass', { A1: 'pass', A2: 'unknown' }, 'could_not_run'],
    ['pass', {}, 'could_not_run'],
    ['revise', { A1: 'pass', A2: 'pass' }, 'fail'],
    ['revise', {}, 'fail'],
  ])('that says %s with the criteria %j comes to %s', ([verdict, results, expected]) => {
    expect(scoreReview({ spec }, [], { verdict, summary: '', answers: answersOf(results) }).result).toBe(expected);
  });

  test('gets its points from the rubric, whose gaps do not fail it', () => {
    const questions = ['R1', 'R2', 'R3', 'R4', 'R5'].map((id) => ({ id, question: id }));
    const answers = answersOf({ A1: 'pass', A2: 'pass', R1: 'pass', R2: 'partial', R3: 'fail', R4: 'not_applicable' });
    expect(scoreReview({ spec }, questions, { verdict: 'pass', summary: '', answers })).toMatchObject({
      result: 'pass',
      score: { points: 1.5, maximum: 4 },
      gaps: [{ id: 'R2' }, { id: 'R3' }, { id: 'R5', result: 'unknown' }],
    });
  });
});

describe('a scorecard', () => {
  const check = { command: 'npm test', result: 'pass', output: 'took 1 s' };
  const situation = (change = {}) => [
    { spec: { ...spec, ...change.spec }, report: { summary: change.summary ?? 'Done' } },
    { commit: 'c1', tree: 't1', base: 'b1', checks: [check], ...change.evidence },
    { id: change.rubric ?? 'rubric_1' },
  ];
  const stands = (before, after, result = 'pass') => {
    const card = { key: scorecardKey(...situation(before)), result };
    const [task, ...rest] = situation(after);
    return standingScorecard({ ...task, scorecards: [card] }, ...rest) === card;
  };

  test.for([
    ['nothing', {}, true],
    ['the title', { spec: { title: 'Other' } }, true],
    ['the commit, with the same files', { evidence: { commit: 'c2' } }, true],
    ["a check's output", { evidence: { checks: [{ ...check, output: 'took 2 s' }] } }, true],
    ['the report', { summary: 'Other' }, true],
    ['the objective', { spec: { objective: 'Remove the flag' } }, false],
    ['the criteria', { spec: { acceptance: ['it parses'] } }, false],
    ['the files', { evidence: { tree: 't2' } }, false],
    ['the base', { evidence: { base: 'b2' } }, false],
    ['the checks', { evidence: { checks: [] } }, false],
    ["a check's result", { evidence: { checks: [{ ...check, result: 'fail' }] } }, false],
    ['the rubric', { rubric: 'rubric_2' }, false],
  ])('after a change of %s', ([, change, expected]) => {
    expect(stands({}, change)).toBe(expected);
  });

  test('of a task that only reports falls with its report', () => {
    const reporting = { spec: { expect_changes: false } };
    expect([stands(reporting, reporting), stands(reporting, { ...reporting, summary: 'Other' })]).toEqual([
      true,
      false,
    ]);
  });

  test('stands if it is a failure, but not if it has no verdict', () => {
    expect([stands({}, {}, 'fail'), stands({}, {}, 'could_not_run')]).toEqual([true, false]);
  });
});
