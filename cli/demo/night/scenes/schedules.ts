/** Two schedules that come due at most once a day. One has been run a few times already. */

import type { Squad } from '../../../../client/index.ts';
import { reach, type Scene, spend, wentWrong } from './scene.ts';

const LINKS_TASK = 'Check that every link in the docs leads to a page.';
const DEPENDENCIES_TASK = 'List the dependencies that have a newer release.';
const PAST_SLOTS = 3;

export const schedules: Scene = {
  cues: () => ({
    [LINKS_TASK]: [
      'tool Grep \\.md\\) | pages/orders.md:3:webhooks.md\npages/quickstart.md:3:orders.md',
      'say Both links lead to a page that exists.',
      ...spend(0.04, 5200),
    ],
    [DEPENDENCIES_TASK]: ['say `package.json` lists no dependencies, so nothing is out of date.', ...spend(0.03, 4100)],
  }),
  async play(setting) {
    const { shop, docs } = setting;
    const add = (name: string, cron: string, squad: Squad, cli: string, task: string) =>
      squad.schedules.add({ name, cron, run: { task, cli, permission_profile: 'readonly' } });
    await add('weekly-dependencies', '0 6 * * 1', shop, 'mock-b', DEPENDENCIES_TASK);
    const { id } = await add('nightly-links', '0 3 * * *', docs, 'mock-c', LINKS_TASK);
    for (let count = 0; count < PAST_SLOTS; count++) {
      const { slot, summary } = await docs.schedules.control({ schedule: id, action: 'run' });
      if (!slot?.job_id) throw wentWrong('schedule did not start', summary);
      await reach(setting, { job_id: slot.job_id }, 'completed');
    }
  },
};
