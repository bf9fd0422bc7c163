/** What Squad makes of file names, diffs, outputs and replies. */
import { describe, expect, test } from 'vitest';
import { failureMarks, firstError } from '../../engine/model/check-output.ts';
import { forHistory, messageFor, subjectFrom } from '../../engine/model/commit-messages.ts';
import { fairDiff } from '../../engine/model/fair-diff.ts';
import { isDisposable, outdatesSetup } from '../../engine/model/file-kinds.ts';
import { withDefaults } from '../../engine/model/plan-spec.ts';
import { asText } from '../../engine/plans/draft-text.ts';
import { closingQuestion } from '../../engine/plans/report.ts';
import { wasRedAlready } from '../../engine/plans/rules.ts';
import { projectOf } from '../../workers/results/remotes.ts';

test.for([
  ...['package.json', 'web/package-lock.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lockb', '.config/uv.lock'],
  ...['requirements.txt', 'requirements-dev.txt', 'requirements/test.in', 'pyproject.toml', 'Pipfile', 'poetry.lock'],
  ...['Cargo.toml', 'go.mod', 'go.sum', 'Gemfile', 'Gemfile.lock', 'composer.json', 'mix.exs', 'pubspec.yaml'],
  ...['pom.xml', 'app/build.gradle.kts', 'gradle/libs.versions.toml', 'Api.csproj', 'Package.swift', '.gitmodules'],
])('setup runs again after a change of %s', (path) => {
  expect(outdatesSetup(['README.md', path])).toBe(true);
});

test.for(['README.md', 'src/clock.ts', 'lock.js', 'docs/package.json.md', 'fixtures/door.lock', 'icons/pad-lock.json'])(
  'setup stands after a change of %s',
  (path) => {
    expect(outdatesSetup([path])).toBe(false);
  },
);

test.for([
  ...['node_modules/', 'web/node_modules/a/b.js', 'dist/', 'target/', 'a/__pycache__/', '.pytest_cache/', 'x.pyc'].map(
    (path) => [path, true],
  ),
  ...['results.csv', 'out/', 'data/report.pdf', '.env', 'distances.txt', 'src/build/', 'logs/run.log'].map((path) => [
    path,
    false,
  ]),
])('%s can be made again: %s', ([path, expected]) => {
  expect(isDisposable(path)).toBe(expected);
});

describe('a diff for a reviewer', () => {
  const part = (path, lines) =>
    `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -0,0 +1 @@\n${`+in ${path}\n`.repeat(lines)}`;

  test('is whole where it fits, after the list of its files', () => {
    const { text, ...rest } = fairDiff(part('my file.js', 2), 1000);
    expect(text).toBe(`Files changed (1):\n  my file.js +2 -0\n\n${part('my file.js', 2)}`);
    expect(rest).toEqual({ isCut: false, unseen: [] });
  });

  test('has generated files last, and a lock file that is cut hides nothing', () => {
    const { text, isCut, unseen } = fairDiff(part('package-lock.json', 9000) + part('src/z.js', 200), 10_000);
    expect(text).toContain(`${part('src/z.js', 200)}diff --git a/package-lock.json`);
    expect([text.length <= 10_000, isCut, unseen]).toEqual([true, true, []]);
  });

  test('gives large files equal shares, and names them, also when it is cut twice', () => {
    const whole = part('a.js', 9000) + part('b.js', 3) + part('c.js', 5000);
    const { text, unseen } = fairDiff(fairDiff(whole, 40_000).text, 10_000);
    expect(text).toContain(part('b.js', 3));
    const [a, c] = ['a', 'c'].map((name) => text.split(`+in ${name}.js`).length);
    expect([a > 400, Math.abs(a - c) < 3, unseen]).toEqual([true, true, ['a.js', 'c.js']]);
  });

  test('counts source that is binary or in LFS as unseen, and a picture not', () => {
    const binary = (path) => `diff --git a/${path} b/${path}\nBinary files a/${path} and b/${path} differ\n`;
    const pointer = `${part('model.py', 0)}+oid sha256:${'a'.repeat(64)}\n`;
    expect(fairDiff(binary('auth.js') + binary('logo.png') + pointer, 1000).unseen).toEqual(['auth.js', 'model.py']);
  });
});

test.for([
  ['ok 1 - handles an error: none\nnot ok 2 - adds\n  got 3', 'not ok 2 - adds'],
  ["src/a.ts(3,1): error TS2304: Cannot find name 'x'.", 'error TS2304'],
  ['Compiling\nerror[E0308]: mismatched types', 'error[E0308]'],
  ['test_errors.py::test_ValueError PASSED\nE   AssertionError: no', 'AssertionError: no'],
  ['--- FAIL: TestAdd (0.00s)', 'FAIL: TestAdd'],
])('the first error of %j', ([output, expected]) => {
  const padded = `${'✓ fine\n'.repeat(50)}${output.replace('\n', '\n'.repeat(30))}`;
  expect(firstError(padded)).toContain(expected);
});

test('two runs fail alike whatever their times and passing tests', () => {
  const run = (passing, ms) => `${'ok 1 - fine\n'.repeat(passing)}not ok ${passing + 1} - dates (${ms}ms)\n`;
  expect(failureMarks(run(3, 12))).toEqual(failureMarks(run(9, 1.5)));
  expect(failureMarks(run(3, 12).replace('dates', 'cart'))).not.toEqual(failureMarks(run(3, 12)));
});

test.for([
  ['Add a coupon field', 'npm test', 'FAIL test/dates.test.js', true],
  ['Add a coupon field', 'npm test', 'FAIL test/cart.test.js', false],
  ['Make the failing test pass', 'npm test', 'FAIL test/dates.test.js', false],
  ['Write src/dates.js', 'npm test', 'FAIL test/dates.test.js', false],
  ['Add a coupon field', 'grep -q coupon README.md', '', false],
])('for "%s", `%s` with %j was red already and is not its business: %s', ([objective, command, output, expected]) => {
  const task = { spec: withDefaults({ id: 'a', objective }), evidence: { changed_files: ['src/cart.js'] } };
  expect(wasRedAlready(task, { command, output, fails_on_base: true })).toBe(expected);
  expect(wasRedAlready(task, { command, output })).toBe(false);
});

test.for([
  ['I looked around.\n\nShould I use Postgres or SQLite?', 'Should I use Postgres or SQLite?'],
  ['Which one?\n\n1. Postgres\n2. SQLite', 'Which one?\n\n1. Postgres\n2. SQLite'],
  ['Both would do. Please confirm which to take.', 'Both would do. Please confirm which to take.'],
  ['Why did it fail? A typo.\n\nIt is mended.', undefined],
  ['Done. It now reads `a ? b : c`. Let me know if you need more.', undefined],
  ['{"outcome": "done", "summary": "ok"}\n\nAnything else?', undefined],
])('the question that ends %j', ([reply, expected]) => {
  expect(closingQuestion(reply)).toBe(expected);
});

test.for([
  ['please fix the login redirect. It loops when the cookie is stale.', 'Fix the login redirect'],
  ['# Goal:\nx', 'Goal'],
  ['parseArgs should take tabs, e.g. In files', 'parseArgs should take tabs, e.g. In files'],
  [`Rename ${'the thing '.repeat(20)}`, `Rename ${'the thing '.repeat(6)}the…`],
])('the subject for %j', ([request, expected]) => {
  expect(subjectFrom(request)).toBe(expected);
});

test("a commit's message is the subagent's own where it wrote one, and never has Squad's mark", () => {
  expect(messageFor('Do it', ['Add tabs\n\nWhy.\n', 'Test tabs\n'])).toBe('Add tabs\n\nWhy.\n\n- Test tabs');
  const marked = 'a-b\n\nA note\n\nSquad-Accepted: abc123 squad/p/task/a-b-0f0f0f\n';
  expect(forHistory(marked, { 'a-b': 'Add tabs' })).toBe('Add tabs\n\nA note');
});

test.for([
  ['Escape <details> in __init__.py', 'Escape \\<details\\> in \\_\\_init\\_\\_.py'],
  ['Closes #12, ask @octo/team', 'Closes `#12`, ask `@octo/team`'],
  ['- ![x](https://example.invalid/a.png)\n# b', '\\- \\!\\[x\\](`https://example.invalid/a.png)` \\# b'],
])('%j stays text in a draft', ([text, expected]) => {
  expect(asText(text)).toBe(expected);
});

test.for([
  'git@example.invalid:me/tool.git',
  'https://me@example.invalid/me/tool',
  'ssh://git@example.invalid:22/me/tool.git',
])('the project of the remote %s', (url) => {
  expect(projectOf(url)).toEqual({ host: 'example.invalid', owner: 'me', name: 'tool' });
});
