/** Three attempts at one task, on three CLIs. The quickest and cheapest fails its check. */

import { DOCS_SITE } from '../repositories/docs-site.ts';
import { create, edit, type MockCli, reach, read, type Scene, spend } from './scene.ts';

const TASK = 'Make heading anchors keep accented letters, so that "Café" links to #cafe and not to #caf.';
const SLUG = 'src/slug.js';
const LOWER_CASE = '    .toLowerCase()\n';
const STRIP_ACCENTS = "    .normalize('NFD')\n    .replace(/\\p{Mark}/gu, '')\n";

const LETTERS = `// Letters that Unicode does not split into a base letter and an accent.
const SPELLED_OUT = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd' };

export function toAscii(text) {
  const letters = [...text.normalize('NFD').replace(/\\p{Mark}/gu, '')];
  return letters.map((letter) => SPELLED_OUT[letter] ?? letter).join('');
}
`;

const WORK: Partial<Record<MockCli, string[]>> = {
  mock: [
    read(DOCS_SITE, 'test/slug.test.js'),
    'sleep 1600',
    edit(SLUG, LOWER_CASE, `${LOWER_CASE}${STRIP_ACCENTS}    .replaceAll('ß', 'ss')\n`),
    'say Anchors now keep the base letter of an accented one. `ß` has no base letter, so it is spelled `ss`.',
    ...spend(0.27, 18_200),
  ],
  'mock-b': [
    read(DOCS_SITE, 'test/slug.test.js'),
    'sleep 3800',
    create('src/ascii.js', LETTERS),
    edit(SLUG, '// Turns a heading', "import { toAscii } from './ascii.js';\n\n// Turns a heading"),
    edit(SLUG, `return heading\n${LOWER_CASE}`, 'return toAscii(heading.toLowerCase())\n'),
    edit('README.md', 'made by src/slug.js.', 'made by src/slug.js. Accented letters lose their accents.'),
    'say I added `toAscii` in `src/ascii.js`, which `slug` now uses.\n\n- Accents are dropped: `é` becomes `e`.\n- Six letters that have no base letter are spelled out, such as `ß` and `œ`.',
    ...spend(0.62, 34_900),
  ],
  'mock-c': [
    'sleep 300',
    edit(SLUG, LOWER_CASE, `${LOWER_CASE}${STRIP_ACCENTS}`),
    'say Headings are now normalized, and their accents dropped, before the anchor is made.',
    ...spend(0.08, 9600),
  ],
};

export const attempts: Scene = {
  cues: (cli) => ({ [TASK]: [read(DOCS_SITE, SLUG), ...(WORK[cli] ?? WORK.mock ?? [])] }),
  async play(setting) {
    const { results } = await setting.docs.jobs.attempts({
      alias: 'anchors',
      tasks: Object.keys(WORK).map((cli) => ({ task: TASK, cli })),
      count: 1,
      worktree: true,
      checks: ['node test/slug.test.js'],
      rounds: 0,
    });
    await Promise.all(results.map((job) => reach(setting, job, job.cli === 'mock-c' ? 'failed' : 'completed')));
  },
};
