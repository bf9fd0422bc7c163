import { useSyncExternalStore } from 'react';
import { Signal, useSignal } from '../data/signal.ts';
import { dayAndTime, duration, relative } from './format.ts';

const TICK_MS = 1000;
const clock = new Signal(Date.now());
setInterval(() => document.hidden || clock.set(Date.now()), TICK_MS);

export const useNow = () => useSignal(clock);

/** A time as "5 min ago", which keeps itself up to date. */
export function When({ at }: { at: string }) {
  const words = useSyncExternalStore(clock.subscribe, () => relative(at, clock.value));
  return (
    <time dateTime={at} title={dayAndTime(at)}>
      {words}
    </time>
  );
}

/** The time between two instants. Without an end, it counts on. */
export function Elapsed({ from, to }: { from: string; to?: string | null }) {
  const words = useSyncExternalStore(clock.subscribe, () => {
    const ms = (to ? Date.parse(to) : clock.value) - Date.parse(from);
    return to || ms >= 10_000 ? duration(ms) : `${Math.max(0, Math.round(ms / 1000))} s`;
  });
  return <span>{words}</span>;
}
