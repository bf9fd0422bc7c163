/** A diff never changes under its reader, since what they accept must be what they saw. */

import { useMemo, useState } from 'react';
import type { DiffFile } from './parse.ts';
import { parseDiff } from './parse.ts';

const NO_FILES: DiffFile[] = [];

/** Holds the first result that has changes, until `catchUp`. `nameOf` gives its commit or its tree. */
export function usePinned<Result extends { diff: string }>(
  latest: Result | undefined,
  nameOf: (result: Result) => string,
) {
  const [held, hold] = useState(latest);
  if (latest && latest !== held && (!held?.diff || nameOf(latest) === nameOf(held))) hold(latest);
  const diff = held?.diff;
  const files = useMemo(() => (diff ? parseDiff(diff) : NO_FILES), [diff]);
  const isBehind = latest !== undefined && held !== undefined && nameOf(latest) !== nameOf(held);
  return { shown: held, files, catchUp: isBehind ? () => hold(latest) : undefined };
}
