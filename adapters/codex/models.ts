import type { AppServer } from './app-server.ts';
import type { ListedModel } from './protocol.ts';

/** All pages of Codex's list of models. */
export async function listedModels(server: AppServer, params: object = {}): Promise<ListedModel[]> {
  const { data, nextCursor } = await server.call<{ data: ListedModel[]; nextCursor: string | null }>(
    'model/list',
    params,
  );
  return nextCursor ? [...data, ...(await listedModels(server, { ...params, cursor: nextCursor }))] : data;
}
