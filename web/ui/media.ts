import { useSyncExternalStore } from 'react';

/** Whether the window has room for things side by side. The styles turn at the same width. */
const wide = matchMedia('(min-width: 900px)');

function subscribe(listener: () => void) {
  wide.addEventListener('change', listener);
  return () => wide.removeEventListener('change', listener);
}

export const useIsWide = () => useSyncExternalStore(subscribe, () => wide.matches);
