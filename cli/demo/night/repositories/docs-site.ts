/** The files of `docs-site`, a small generator of documentation with its pages and a workflow. */
export const DOCS_SITE = {
  'package.json': `{
  "name": "docs-site",
  "private": true,
  "type": "module",
  "scripts": { "test": "node --test" }
}
`,
  'README.md': `# docs-site

The shop's developer documentation. Each file in pages/ becomes one page.

Every heading gets an anchor, made by src/slug.js.
`,
  'pages/quickstart.md': '# Quickstart\n\nCreate a key, then [place an order](orders.md).\n',
  'pages/orders.md': '# Orders\n\nPOST a cart to /orders. See [webhooks](webhooks.md) for what happens next.\n',
  'pages/webhooks.md': '# Webhooks\n\nThe shop calls your URL when an order is paid, shipped or refunded.\n',
  'src/slug.js': `// Turns a heading into the anchor that links to it.
export function slug(heading) {
  return heading
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
}
`,
  'test/slug.test.js': `import assert from 'node:assert/strict';
import { slug } from '../src/slug.js';

assert.equal(slug('Place an order'), 'place-an-order');
assert.equal(slug('Café & crème'), 'cafe-creme');
assert.equal(slug('Größe wählen'), 'grosse-wahlen');
console.log('3 anchors are right');
`,
  '.squad/workflows/audit-docs.ts': `import { agent, parallel, phase, sh, sleep, z } from 'squad-subagents/workflow';

export const meta = { name: 'audit-docs', description: 'Have several agents read the pages, and sum up what to fix' };

export const input = z.object({
  audience: z.string().default('a developer on their first day').describe('Who the pages are written for'),
  findings: z.int().min(1).max(20).default(5).describe('The most findings to report'),
  depth: z.enum(['quick', 'normal', 'thorough']).default('normal').describe('How closely to read'),
  summarize: z.boolean().default(true).describe('End with one summary of all the findings'),
  pages: z.array(z.string()).default(['quickstart', 'orders', 'webhooks']).describe('The pages to read'),
});

const CLIS = ['mock', 'mock-b', 'mock-c'];

export default async function ({ audience, findings, depth, summarize, pages }: z.infer<typeof input>) {
  phase('Survey');
  await sh('wc -w pages/*.md');

  phase('Read');
  const reports = await parallel(
    pages.map((page, index) => () =>
      agent('Read the ' + page + ' page as ' + audience + '. Give it a ' + depth + ' reading.', {
        cli: CLIS[index % CLIS.length],
        profile: 'readonly',
        label: page,
      }),
    ),
  );
  if (!summarize) return reports;

  phase('Report');
  await sleep('1s');
  const request = 'Sum up these reports in at most ' + findings + ' findings.';
  return agent([request, ...reports].join('\\n\\n'), { cli: 'mock', profile: 'readonly', label: 'summary' });
}
`,
};
