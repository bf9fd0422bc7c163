import { readWholeTimeline } from '../../core/index.ts';
import type { Store } from '../../store/index.ts';

/** Returns the first request to a subagent after the given time, or its last request if none came after. */
export async function firstRequest(store: Store, subagentId: string, after = 0): Promise<string> {
  const requests = (await readWholeTimeline(store, subagentId)).filter(({ kind }) => kind === 'main_to_sub');
  const request = requests.find(({ created_at }) => created_at > after) ?? requests.at(-1);
  return request ? store.text(request.id) : '';
}
