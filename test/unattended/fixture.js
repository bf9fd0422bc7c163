import { afterAll } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { HOOK_SECRET, startReceiver } from '../support/receiver.js';
import { workshop } from '../workflows/fixture.js';

export const PERSON = { isPerson: true };
export const AGENT = { agent: { id: 'main-1', cli: 'claude' } };

/** One Squad for a file, with a webhook at /hook. `more` gives further receivers. */
export async function notifiedSquad(more = () => []) {
  const receiver = await startReceiver();
  afterAll(receiver.close);
  const notify = [{ webhook: `${receiver.url}/hook`, secret_env: 'HOOK' }, ...more(receiver.url)];
  const squad = sharedSquad({ config: { notify, limits: { concurrency: 32 } }, env: { HOOK: HOOK_SECRET } });

  /** A new repository, with what the webhook has been told of it. */
  function place(files) {
    const shop = workshop(squad, files);
    const isOurs = ({ project }) => project === shop.cwd;
    const begin = (task, options, caller) =>
      shop.call('run', { cli: 'mock', task, background: true, ...options }, caller);
    const told = (matches, path) => receiver.item((item) => isOurs(item) && matches(item), path);
    return {
      ...shop,
      begin,
      told,
      /** All that is told of what has happened so far. Happenings are told in order, so a later one shows that none is left. */
      async allTold() {
        const { job_id } = await begin('the last');
        await told((item) => item.job_id === job_id);
        return receiver.items().filter((item) => isOurs(item) && item.job_id !== job_id);
      },
    };
  }
  return { squad, receiver, place };
}
