import type * as Screen from './screen.ts';

/** A file of its own, because code that runs from the code cache cannot import an ES module. */
export function loadScreen(url: string): Promise<typeof Screen> {
  return import(url);
}
