/** Two jobs that wait for the visitor: one with a question, and one with a permission request. */

import { CHOICE_MARKERS } from '../../../../engine/base/index.ts';
import { DOCS_SITE } from '../repositories/docs-site.ts';
import { SHOP_API } from '../repositories/shop-api.ts';
import { reach, read, type Scene, spend } from './scene.ts';

const SEARCH_TASK = 'Work out how to add search to the docs site.';
const MIGRATION_TASK = 'Apply the migration that indexes orders by customer.';

const QUESTION = {
  question: 'Where should the search index live?',
  options: [
    { id: 'static', label: 'In a static file', tradeoff: 'No server to run, but every reader downloads the index.' },
    { id: 'api', label: 'Behind shop-api', tradeoff: 'Scales to any size, but search is down when the API is.' },
    { id: 'hosted', label: 'In a hosted service', tradeoff: 'The best ranking, for a monthly fee.' },
  ],
  recommendation: { option_id: 'static', reason: 'The site has three pages, so the index is only a few kilobytes.' },
};

function answerCue({ label }: { label: string }): [string, string[]] {
  const reply = `Decided: **${label}**. The next step is to index each page's headings and first paragraph.`;
  return [label, [`say ${reply}`, ...spend(0.05, 15_100)]];
}

export const question: Scene = {
  cues: () => ({
    ...Object.fromEntries(QUESTION.options.map(answerCue)),
    [SEARCH_TASK]: [
      'tool Glob pages/*.md | pages/orders.md\npages/quickstart.md\npages/webhooks.md',
      read(DOCS_SITE, 'package.json'),
      'say The site is built to static files and has no server of its own, so one decision comes first.',
      `say ${CHOICE_MARKERS.open}\n${JSON.stringify(QUESTION)}\n${CHOICE_MARKERS.close}`,
      ...spend(0.19, 14_300),
    ],
  }),
  async play(setting) {
    const request = { cli: 'mock-b', alias: 'search', permission_profile: 'readonly' };
    await reach(setting, await setting.docs.run({ ...request, task: SEARCH_TASK, background: true }), 'parked');
  },
};

export const permission: Scene = {
  cues: () => ({
    [MIGRATION_TASK]: [
      read(SHOP_API, 'migrations/007-orders-by-customer.sql'),
      'say The migration only adds an index, so it changes no data.',
      'shell node scripts/migrate.js',
      ...spend(0.06, 7100),
    ],
  }),
  async play(setting) {
    const request = { cli: 'mock', alias: 'migration', permission_profile: 'prompt' };
    await reach(setting, await setting.shop.run({ ...request, task: MIGRATION_TASK, background: true }), 'parked');
  },
};
