import { useLayoutEffect } from 'react';
import { useStored } from '../data/stored.ts';

const THEMES = ['system', 'light', 'dark'] as const;

/** The theme that this browser has chosen, and the way to the next one. */
export function useTheme() {
  const [theme, setTheme] = useStored<(typeof THEMES)[number]>('theme', 'system');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return [theme, () => setTheme(THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length])] as const;
}
