/** A finished run of the workflow `audit-docs`, which is one of the files of `docs-site`. */

import { DOCS_SITE } from '../repositories/docs-site.ts';
import { reach, read, type Scene, spend } from './scene.ts';

const SUMMARY = `The pages are accurate, but three gaps would stop a new reader:

1. **Webhooks** does not say how to verify a call, or whether it is retried.
2. **Quickstart** asks for a key without saying where to create one.
3. **Orders** has no example of a cart.`;

function reading(page: string, ms: number, dollars: number, finding: string) {
  const directives = [read(DOCS_SITE, `pages/${page}.md`), `sleep ${ms}`, `say ${finding}`, ...spend(dollars, 11_000)];
  return { [`Read the ${page} page as`]: directives };
}

export const workflow: Scene = {
  cues: () => ({
    'Sum up these reports': ['sleep 400', `say ${SUMMARY}`, ...spend(0.09, 6200)],
    ...reading('quickstart', 400, 0.07, 'Quickstart asks for a key, but does not say where to create one.'),
    ...reading('orders', 1500, 0.13, 'Orders says to post a cart, and never shows one.'),
    ...reading('webhooks', 2800, 0.18, 'Webhooks leaves out how to verify a call, and whether it is retried.'),
  }),
  async play(setting) {
    const profile = setting.hasSandbox ? undefined : ('full' as const);
    const request = { profile, name: 'audit-docs', args: { depth: 'thorough' }, background: true };
    await reach(setting, await setting.docs.workflows.run(request), 'completed');
  },
};
