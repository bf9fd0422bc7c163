/** The page's one client, and how a sign-in link hands it its key. */
import { BrowserClient, Refusal } from '../../client/browser.ts';
import { readStored, store } from './stored.ts';

export { type InputOf, type OperationName, Refusal, type ResultOf } from '../../client/browser.ts';

const KEY = 'browser-key';
/** The repository in which `squad web` was last run. */
export const HOME_PROJECT = 'project';

const arrival = new URLSearchParams(location.hash.slice(1));
export const cameByExpiredLink = arrival.get('sign-in') === 'expired';

export const squad = new BrowserClient(() => readStored(KEY));

/** Takes what the sign-in link brought. Any page can link here, so a key is kept only if the server accepts it. */
export async function arrive(): Promise<void> {
  const key = arrival.get('key');
  if (key || cameByExpiredLink) history.replaceState(null, '', location.pathname + location.search);
  if (!key || !(await new BrowserClient(() => key).browsers().catch(() => undefined))) return;
  store(KEY, key);
  if (arrival.has('project')) store(HOME_PROJECT, arrival.get('project'));
}

/** Whether a message was refused because the subagent's context is full. */
export const isFull = (error: unknown) => error instanceof Refusal && error.code === 'context_guard';
