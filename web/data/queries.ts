/** Reading from Squad. What is on screen is read again whenever the event stream tells of a change. */
import { keepPreviousData, QueryClient, useQuery } from '@tanstack/react-query';
import { type InputOf, type OperationName, Refusal, type ResultOf, squad } from './squad.ts';

export const queries = new QueryClient({
  // The stream decides when to read again. Squad is often on this machine, so the browser's idea of offline is no guide.
  defaultOptions: { queries: { retry: false, networkMode: 'always', refetchOnReconnect: false, gcTime: 60_000 } },
});

interface Options {
  /** For what is costly to read: it is read again only when this value changes, and not at every event. */
  version?: unknown;
  /** Goes on showing the result for the earlier arguments until the new one has come. */
  keep?: boolean;
  enabled?: boolean;
}

export function useOperation<Name extends OperationName>(name: Name, args: InputOf<Name>, options: Options = {}) {
  const { version, keep, enabled } = options;
  const query = useQuery<ResultOf<Name>>({
    queryKey: [name, args, version],
    queryFn: ({ signal }) => squad.call(name, args, signal),
    meta: { isCostly: 'version' in options },
    placeholderData: keep ? keepPreviousData : undefined,
    enabled,
  });
  // What has been removed meanwhile must not stay on screen as if it were there.
  return isGone(query.error) ? ({ ...query, data: undefined } as typeof query) : query;
}

export const isGone = (error: unknown) => error instanceof Refusal && error.code.endsWith('_not_found');

/** Reads what is on screen again. A read that is under way may be too old, so it is let finish first. */
export async function refresh({ all = false } = {}): Promise<void> {
  const filter = { type: 'active', predicate: ({ meta }: { meta?: object }) => all || !isCostly(meta) } as const;
  await queries.refetchQueries({ ...filter, fetchStatus: 'fetching' }, { cancelRefetch: false });
  await queries.refetchQueries(filter, { cancelRefetch: false });
}

const isCostly = (meta?: { isCostly?: boolean }) => meta?.isCostly === true;

/** The highest limit that `subagents.turns` takes. */
export const ALL_TURNS = 10_000;
