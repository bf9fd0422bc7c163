/** Values that outlast a reload, such as typed text. Every tab of this browser shares them. */

import { useCallback, useSyncExternalStore } from 'react';
import { Signal } from './signal.ts';

/** It also keeps a value for as long as the page lives, should the browser's storage be full. */
const values = new Map<string, unknown>();
const listeners = new Set<() => void>();
const unsaved = new Set<string>();
export const isStorageFull = new Signal(false);

export function readStored<T>(key: string): T | undefined {
  if (!values.has(key)) values.set(key, JSON.parse(localStorage.getItem(key) ?? 'null') ?? undefined);
  return values.get(key) as T | undefined;
}

/** Undefined removes it. */
export function store(key: string, value: unknown): void {
  values.set(key, value);
  for (const listener of listeners) listener();
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.add(key);
  }
  isStorageFull.set(unsaved.size > 0);
}

/** The names of the drafts that begin so. */
export function draftsNamed(start: string): string[] {
  return Object.keys(localStorage).flatMap((key) =>
    key.startsWith(`draft:${start}`) ? key.slice('draft:'.length) : [],
  );
}

addEventListener('storage', ({ key }) => {
  if (key === null) values.clear();
  else values.delete(key);
  for (const listener of listeners) listener();
});

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useStored<T>(key: string, usual: T): [T, (value: T | undefined) => void] {
  const value = useSyncExternalStore(subscribe, () => readStored<T>(key));
  return [value ?? usual, useCallback((next) => store(key, next), [key])];
}

/** Text that a person is typing. `sent` clears it, unless they have typed on meanwhile. */
export function useDraft(name: string) {
  const key = `draft:${name}`;
  const [text, set] = useStored(key, '');
  return {
    text,
    set(next: string) {
      set(next || undefined);
      // The same words typed anew are a new request.
      if (!next) store(`unanswered:${name}`, undefined);
    },
    sent: () => readStored(key) === text && set(undefined),
  };
}

export function randomId(): string {
  return crypto.getRandomValues(new BigUint64Array(2)).join('-');
}

/**
 * Sends a request under an idempotency key that stays the same until it has succeeded. If its answer is lost on the way,
 * pressing the button again then finds the same job, and starts no second one. `name` is that of its draft, if it has one.
 */
export async function once<T>(name: string, request: unknown, send: (key: string) => Promise<T>): Promise<T> {
  const [place, content] = [`unanswered:${name}`, JSON.stringify(request)];
  const earlier = readStored<{ key: string; content: string }>(place);
  const key = earlier?.content === content ? earlier.key : randomId();
  store(place, { key, content });
  const result = await send(key);
  store(place, undefined);
  return result;
}
