// `fetch-tool.js redis|bubblewrap`: fetches it for the tests into .cache, with the fetcher that Squad uses for its users.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { root } from './setup.js';

const [name] = process.argv.slice(2);
const target = `${root}.cache/${name}`;
const draft = `${target}.${process.pid}`;

const { outputFiles } = await build({
  entryPoints: [`${root}workers/tools/fetch.ts`],
  bundle: true,
  platform: 'node',
  format: 'esm',
  write: false,
});
const fetcher = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
const wanted = fetcher[name.toUpperCase()];

const { program, failures } = await fetcher.fetchProgram(wanted, draft, process.env, () => {});
if (!program) {
  console.error([`The tests need ${wanted.label}: install ${wanted.names[0]}.`, ...failures].join('\n'));
  process.exit(1);
}
// Test files that run side by side may each have fetched one.
if (existsSync(target)) rmSync(draft, { recursive: true });
else renameSync(draft, target);
