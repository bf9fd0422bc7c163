// A module hook that lets plain Node import the TypeScript source, as vitest does for the tests.
import { readFileSync } from 'node:fs';
import { transformSync } from 'esbuild';

export function load(url, context, next) {
  // The source imports its version from package.json by name, which only a bundler allows.
  const loader = /\.(ts|json)$/.exec(url)?.[1];
  if (!loader || url.includes('/node_modules/')) return next(url, context);
  const { code } = transformSync(readFileSync(new URL(url), 'utf8'), { loader, format: 'esm', target: 'node20' });
  return { format: 'module', source: code, shortCircuit: true };
}
