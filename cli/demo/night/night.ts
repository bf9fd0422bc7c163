/** Makes the night: two repositories, and real jobs in them that end in each state that a person may wake up to. */

import { join } from 'node:path';
import type { Squad } from '../../../client/index.ts';
import { DOCS_SITE } from './repositories/docs-site.ts';
import { makeRepository } from './repositories/make.ts';
import { SHOP_API } from './repositories/shop-api.ts';
import { attempts } from './scenes/attempts.ts';
import { permission, question } from './scenes/choices.ts';
import { discounts } from './scenes/discounts.ts';
import { plan } from './scenes/plan.ts';
import type { Cues, MockCli, Setting } from './scenes/scene.ts';
import { schedules } from './scenes/schedules.ts';
import { failed, limited, running } from './scenes/unfinished.ts';
import { workflow } from './scenes/workflow.ts';

const SCENES = [plan, workflow, discounts, attempts, schedules, question, permission, failed, limited, running];

export function cuesFor(cli: MockCli): Cues {
  return Object.assign({}, ...SCENES.map((scene) => scene.cues(cli)));
}

/** The repositories are made in `folder`. `squadIn` gives Squad as called from a directory, with `nightConfig`. */
export async function makeNight(
  squadIn: (cwd: string) => Squad,
  folder: string,
  options: Pick<Setting, 'hasSandbox' | 'signal'>,
): Promise<void> {
  const [shop, docs] = [join(folder, 'shop-api'), join(folder, 'docs-site')];
  await Promise.all([makeRepository(shop, SHOP_API), makeRepository(docs, DOCS_SITE)]);
  await Promise.all(SCENES.map((scene) => scene.play({ shop: squadIn(shop), docs: squadIn(docs), ...options })));
}
