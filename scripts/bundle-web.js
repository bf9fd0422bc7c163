// Bundles the dashboard into dist/web: one page, and assets whose names change with their content.
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { replaceFile } from './bundle.js';
import { root } from './setup.js';

/** Gives the source files that the assets contain. */
export async function bundleWeb(outdir) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: { app: 'web/main.tsx', style: 'web/styles/index.css', icon: 'web/icon.svg' },
    outdir: `${outdir}/assets`,
    entryNames: '[name]-[hash]',
    chunkNames: '[name]-[hash]',
    loader: { '.svg': 'copy' },
    bundle: true,
    splitting: true,
    format: 'esm',
    target: ['chrome123', 'firefox124', 'safari17.5'],
    minify: true,
    legalComments: 'none',
    logLevel: 'warning',
    write: false,
    metafile: true,
  });

  mkdirSync(`${outdir}/assets`, { recursive: true });
  const names = outputFiles.map(({ path }) => basename(path));
  for (const { path, contents } of outputFiles) {
    replaceFile(path, contents);
    replaceFile(`${path}.gz`, gzipSync(contents, { level: 9 }));
  }
  const page = readFileSync(`${root}web/index.html`, 'utf8').replace(
    /\/assets\/(\w+)\.\w+/g,
    (_match, entry) => `/assets/${names.find((name) => name.startsWith(`${entry}-`))}`,
  );
  replaceFile(`${outdir}/index.html`, page);
  for (const name of readdirSync(`${outdir}/assets`))
    if (!names.includes(name.replace(/\.gz$/, ''))) rmSync(`${outdir}/assets/${name}`, { force: true });
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}
