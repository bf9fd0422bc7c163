/** A file of its own, because code that runs from the code cache cannot import an ES module. */
export function loadScreen(url: string): Promise<typeof import('./screen.ts')> {
  return import(url);
}
