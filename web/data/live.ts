/** Follows the event stream, and opens it again whenever it breaks. */
import { queries, refresh } from './queries.ts';
import { Signal } from './signal.ts';
import { Refusal, squad } from './squad.ts';

const RECONNECT_MS = 1000;
const LEAST_REST_MS = 200;
/** A browser has only six connections to one server, so a tab that nobody sees gives up its stream and only counts the inbox this often. */
const HIDDEN_LOOK_MS = 30_000;

export const link = new Signal<'connecting' | 'live' | 'lost' | 'signed-out'>('connecting');

/** Has an event named after each job that prints. The event `any` means that all of them may have. */
export const output = new EventTarget();

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Gives a function that has `work` done once more. The longer that takes, the longer it rests, so a busy store is not swamped. */
export function paced(work: () => Promise<unknown>): () => void {
  let [isWanted, isRunning] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    for (isRunning = true; isWanted; ) {
      isWanted = false;
      const began = performance.now();
      await work().catch(() => {});
      await sleep(Math.min(5000, Math.max(LEAST_REST_MS, 2 * (performance.now() - began))));
    }
    isRunning = false;
  };
}

const refreshSoon = paced(refresh);

async function follow(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    let failure: unknown;
    try {
      for await (const change of squad.changes(signal)) {
        if (change === 'open') catchUp();
        else if (change.output_of) output.dispatchEvent(new Event(change.output_of));
        else refreshSoon();
      }
    } catch (error) {
      failure = error;
    }
    if (signal.aborted) return;
    link.set(failure instanceof Refusal && failure.code === 'unauthorized' ? 'signed-out' : 'lost');
    await sleep(link.value === 'lost' ? RECONNECT_MS : 3 * RECONNECT_MS);
  }
}

function catchUp(): void {
  link.set('live');
  output.dispatchEvent(new Event('any'));
  refreshSoon();
  void queries.refetchQueries({ type: 'active', predicate: ({ state }) => state.status === 'error' });
}

export function goLive(): void {
  let visible = new AbortController();
  const adapt = () => {
    visible.abort();
    visible = new AbortController();
    if (!document.hidden) void follow(visible.signal);
  };
  document.addEventListener('visibilitychange', adapt);
  setInterval(() => document.hidden && queries.refetchQueries({ queryKey: ['inbox'], type: 'active' }), HIDDEN_LOOK_MS);
  adapt();
}
