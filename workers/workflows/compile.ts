import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as Esbuild from 'esbuild';
import { oneLine } from '../../adapters/text/text.ts';
import { messageOf, SquadError } from '../../engine/base/index.ts';
import { FUNCTIONS_PACKAGE } from '../../engine/model/index.ts';

/** Compiles a workflow's module with esbuild. That reads files, and executes none. */

export function stripTypes(text: string, file: string): Promise<string> {
  return withEsbuild(file, async ({ transform }) => (await transform(text, { loader: 'ts', sourcefile: file })).code);
}

export function bundleModule(text: string, file: string): Promise<{ code: string; map: string }> {
  const folder = dirname(file);
  return withEsbuild(file, async ({ build }) => {
    const { outputFiles } = await build({
      stdin: { contents: text, sourcefile: file, resolveDir: folder, loader: /\.m?ts$/i.test(file) ? 'ts' : 'js' },
      absWorkingDir: folder,
      outfile: 'bundle.js',
      write: false,
      bundle: true,
      platform: 'node',
      target: 'node20',
      format: 'cjs',
      // So `import('node:fs')` goes through the same `require` as any other import.
      supported: { 'dynamic-import': false },
      external: [FUNCTIONS_PACKAGE],
      loader: { '.md': 'text' },
      define: {
        'import.meta.url': JSON.stringify(pathToFileURL(file).href),
        'import.meta.dirname': JSON.stringify(folder),
        'import.meta.filename': JSON.stringify(file),
      },
      sourcemap: 'external',
      sourcesContent: false,
      logLevel: 'silent',
    });
    const ending = (suffix: string) => outputFiles.find(({ path }) => path.endsWith(suffix))?.text ?? '';
    return { code: ending('.js').replace(/^#!.*/, ''), map: ending('.map') };
  });
}

let users = 0;

/** esbuild works in a process of its own, which is ended when nobody is using it. */
async function withEsbuild<T>(file: string, use: (esbuild: typeof Esbuild) => Promise<T>): Promise<T> {
  const esbuild = loadEsbuild(file);
  users++;
  try {
    return await use(esbuild);
  } catch (error) {
    throw refusalOf(file, error) ?? error;
  } finally {
    if (--users === 0) void esbuild.stop();
  }
}

/** It is no part of Squad's bundles, since it looks for its own program beside itself. */
function loadEsbuild(file: string): typeof Esbuild {
  try {
    return createRequire(import.meta.url)('esbuild');
  } catch (error) {
    const message = `Squad needs the package esbuild for ${file}, and cannot load it: ${oneLine(messageOf(error), 200)}`;
    throw new SquadError('adapter_unavailable', message, 'Install Squad again, with its dependencies.');
  }
}

function refusalOf(file: string, error: unknown): SquadError | undefined {
  const [first] = (error as Partial<Esbuild.BuildFailure>).errors ?? [];
  if (!first) return undefined;
  const { text, location } = first;
  const place = location ? `${resolve(dirname(file), location.file)}:${location.line}` : file;
  if (text.startsWith('Top-level await'))
    return new SquadError(
      'validation_error',
      `${place}: a module cannot await at its top level.`,
      'Move that into its default export.',
    );
  return new SquadError('validation_error', `${place}: ${text}.`, 'Correct the file.');
}
