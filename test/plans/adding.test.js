import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseYaml } from '../../engine/base/input/yaml.ts';
import { planJsonSchema, planSchema } from '../../engine/model/plan-spec.ts';
import { loadRubric } from '../../engine/plans/rubric.ts';
import { sharedSquad } from '../support/fixtures.js';
import { projectRoot } from '../support/scratch.js';
import { refusal, workOf } from '../support/work.js';
import { project, statuses } from './fixture.js';

const squad = sharedSquad();
const work = workOf(squad);
const HEAD = 'plan: p\ndefaults: {cli: mock, objective: x, acceptance: y}\ntasks:\n  - id: a\n';

test.for([
  ['a cycle', '    depends_on: [b]\n  - id: b\n    depends_on: a', /plan.yml:5: .*a → b → a/],
  [
    'an unknown dependency',
    '  - id: api\n  - id: b\n    depends_on: [a, apii]',
    /plan.yml:7: .*no task "apii". Did you mean "api"/,
  ],
  ['an id used twice', '  - id: A', /plan.yml:5: .*earlier task/],
  ['no criteria', '    acceptance: []', /plan.yml:5: .*at least one criterion/],
  ['a path that leaves the repository', '    scope: [src, src/../../etc]', /plan.yml:5: .*leaves the repository/],
  ['a misspelt key', '    check: [npm test]', /plan.yml:5: .*Did you mean "checks"/],
  ['an unknown CLI', '  - id: b\n    cli: codx', /plan.yml:5: .*no CLI called "codx"/],
  [
    'a colon in an objective',
    '    objective: Fix this: the parser',
    /plan.yml:5: [\s\S]*quotes around a value that contains ": "/,
  ],
  [
    'a colon in a check',
    '    checks:\n      - grep name: x.yml',
    /plan.yml:6: .*quotes around text that contains ": "/,
  ],
  ['an id that is no name', '  - id: ../x', /plan.yml:5: .*letters, digits/],
])('%s is refused with its line, and nothing is stored', async ([, lines, said]) => {
  const repo = project(squad);
  repo.write('plan.yml', HEAD + lines);
  expect(await repo.run(['tasks', 'add', 'plan.yml'])).toMatchObject({ code: 2, stderr: expect.stringMatching(said) });
  expect([await repo.list('plans.list', {}), repo.git('branch', '--list', 'squad/*')]).toEqual([[], '']);
});

test('a directory that is no repository, or has no commit, gets a clear error', async () => {
  const cwd = join(squad.scratch.root, 'plain');
  mkdirSync(cwd);
  const add = () => squad.run(['tasks', 'add', '-'], { cwd, input: HEAD });
  expect(await add()).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/not in a git repository[\s\S]*git init/),
  });
  squad.git('-C', cwd, 'init');
  expect(await add()).toMatchObject({ code: 2, stderr: expect.stringContaining('has no commit yet') });
});

test('adding says where it stops, adding again changes nothing, and a live plan takes more tasks', async () => {
  const [repo, other] = [project(squad), project(squad)];
  repo.write('plan.yml', `${HEAD}    objective: '[write a.txt 1]'\n`);
  expect((await repo.run(['tasks', 'add', 'plan.yml'])).stdout).toContain('It stops for you to accept a,');
  expect((await repo.run(['tasks', 'wait', 'p'])).code).toBe(3);
  const log = await repo.call('plans.log', { plan: 'p' });
  expect((await repo.run(['tasks', 'add', 'plan.yml'])).stdout).toContain('No task was added or changed');
  expect(await repo.call('plans.log', { plan: 'p' })).toEqual(log);
  await expect(repo.add([{ id: 'a', objective: 'other' }])).rejects.toThrow('a is needs_review, and differs');

  await repo.add([{ id: 'b', objective: '[write b.txt 2]', depends_on: ['A'], accept: 'checks' }]);
  await other.add([{ id: 'a', objective: '[write other.txt 1]' }]);
  expect((await repo.run(['tasks', 'accept', 'p:a', 'Use', 'tabs'])).stdout).toBe('p:a is done.\n');
  expect((await repo.run(['tasks', 'wait', 'p'])).code).toBe(0);
  expect(statuses(await other.settled())).toEqual({ a: 'needs_review' });
  expect((await repo.run(['tasks', 'packet', 'p:b'])).stdout).toMatch(
    new RegExp(
      `at commit ${repo.git('rev-parse', 'squad/p/result~')}[\\s\\S]*### a: a\\nChanged: a.txt[\\s\\S]*On a: Use tabs`,
    ),
  );
  expect((await repo.run(['tasks', 'show', 'p:b'])).stdout).toMatch(
    /Accepted by user \(in advance\)[\s\S]*Evidence[\s\S]*\+2/,
  );
  expect((await repo.run(['tasks', 'log', 'p'])).stdout).toMatch(/a +squad +\w{8} +integrate: merged[\s\S]*In all.*\$/);
});

test('colons and #12 in criteria and questions stay text, and no question takes the id of another', async () => {
  const repo = project(squad, {
    '.squad/rubric.yml':
      'version: 1\nquestions:\n- Safety: is it escaped?\n- question: Why?\n- {id: A1, question: x}\n- {id: r1, question: y}',
  });
  const criteria = ['Returns JSON: name and id', 'Prints {a: 1}', 'Closes #12 for good', 'Note: see #13'];
  const lines = criteria.map((line) => `      - ${line}\n`).join('');
  await repo.run(['tasks', 'add', '-'], {
    input: `${HEAD}    title: Fix #12\n    acceptance:\n${lines}      - Plain # a remark\n`,
  });
  expect(await repo.task('a')).toMatchObject({ title: 'Fix #12', acceptance: [...criteria, 'Plain'] });
  expect(JSON.parse(loadRubric(repo.cwd).json)).toEqual([
    { id: 'R1', question: 'Safety: is it escaped?' },
    { id: 'R2', question: 'Why?' },
    { id: 'R3-A1', question: 'x' },
    { id: 'R4-r1', question: 'y' },
  ]);
});

test('tasks that are added later are scored by the rubric that the plan named', async () => {
  const repo = project(squad, { 'ours.yml': 'version: ours\nquestions: [Why?]' });
  await repo.add([{ id: 'a', objective: '[write a.txt 1]' }], { rubric: 'ours.yml' });
  await repo.add([{ id: 'b', objective: '[write b.txt 1]', reviewer: 'mock' }]);
  expect((await repo.settled()).b.evidence.review.rubric).toBe('ours');
});

test('numbers serve as ids, as they were typed', () => {
  const text = 'plan: 7\ntasks:\n  - id: 1.10\n  - id: 2\n    depends_on: 1.10\n';
  expect(parseYaml(text, planSchema, { name: 'plan.yml' }).value).toEqual({
    plan: '7',
    tasks: [{ id: '1.10' }, { id: '2', depends_on: ['1.10'] }],
  });
});

test.for([
  ['- id: SEC1', /rubric.yml:4: .*question: is missing/],
  ['- id: SEC1\n  question:', /rubric.yml:5: .*question: /],
])('a rubric entry without its question is refused with its line: %j', ([entry, said]) => {
  const file = squad.write(join(squad.scratch.root, 'rubric.yml'), `version: 1\nquestions:\n- Why?\n${entry}\n`);
  expect(() => loadRubric(squad.scratch.root, file)).toThrow(said);
});

test('a subagent neither adds nor accepts', async () => {
  const repo = project(squad);
  const { subagent_id: subagentId } = await work.run('hi');
  await expect(repo.call('plans.add', parse(HEAD), { subagentId })).rejects.toMatchObject(
    refusal('validation_error', 'may not add'),
  );
  await repo.add([
    {
      id: 'a',
      objective: `[write a.txt 1] [shell ${process.execPath} ${projectRoot}dist/squad.cjs tasks accept p:a 2>&1]`,
    },
  ]);
  expect((await repo.settled()).a).toMatchObject({
    status: 'needs_review',
    report: { summary: expect.stringContaining('may not accept') },
  });
});

test('the example plan is valid, also by the JSON Schema for editors, which is up to date', async () => {
  const text = readFileSync(join(projectRoot, 'docs/examples/plan.yml'), 'utf8');
  expect(parseYaml(text, planSchema, { name: 'plan.yml' }).value.tasks).toHaveLength(4);
  await expect(`${JSON.stringify(planJsonSchema(), null, 2)}\n`).toMatchFileSnapshot('../../docs/plan.schema.json');
  const validate = new Ajv2020({ strict: false }).compile(planJsonSchema());
  expect(validate(parse(text)), JSON.stringify(validate.errors)).toBe(true);
  expect(validate({ plan: 'p', tasks: [{ id: 'a', check: [] }] })).toBe(false);
});
