// Builds dist/: the programs, the dashboard, and the pages that the board serves.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { bundlePrograms, bundleScreen, PROGRAMS, replaceFile } from './bundle.js';
import { bundleWeb } from './bundle-web.js';
import { writeDeclarations } from './declarations.js';
import { noticesFor } from './notices.js';
import { root } from './setup.js';

// Bull Board's pages, without their web fonts: the board asks nothing of any other host.
const pages = `${root}node_modules/@bull-board/ui/dist`;
mkdirSync(`${root}dist/board/dist`, { recursive: true });
cpSync(`${pages}/static`, `${root}dist/board/dist/static`, { recursive: true });
const legend = `<p id="legend" style="position: fixed; z-index: 9999; bottom: 0; left: 0; right: 0; margin: 0; padding: 4px; text-align: center; font: 13px sans-serif; color: #fff; background: #333">
In <code>squad jobs ls</code>, active is running, delayed is queued or delayed, waiting children is parked, and failed includes timeout and cancelled.</p>`;
const page = readFileSync(`${pages}/index.ejs`, 'utf8')
  .replace(/<link href="https:[^>]*>/g, '')
  .replace('</body>', `${legend}</body>`);
writeFileSync(`${root}dist/board/dist/index.ejs`, page);

const sources = [
  ...(await bundlePrograms(PROGRAMS, `${root}dist`)),
  ...(await bundleScreen(`${root}dist`)),
  ...(await bundleWeb(`${root}dist/web`)),
];
replaceFile(`${root}dist/THIRD-PARTY-NOTICES.txt`, noticesFor([...sources, pages]));

// The library is one CommonJS bundle, so that `import` and `require` get the same classes.
replaceFile(
  `${root}dist/library.mjs`,
  "import library from './library.cjs';\nexport const { connect, SquadError } = library;\n",
);
const names = Object.keys((await import('../dist/workflow.cjs')).default).join(', ');
replaceFile(`${root}dist/workflow.mjs`, `import all from './workflow.cjs';\nexport const { ${names} } = all;\n`);
// The bundled workflows ship as they are written, since they are examples too.
rmSync(`${root}dist/workflows`, { recursive: true, force: true });
cpSync(`${root}workflows`, `${root}dist/workflows`, { recursive: true });
await writeDeclarations(`${root}dist/types`);

// So that `squad --help` need load no command.
replaceFile(`${root}dist/squad-help.txt`, execFileSync(process.execPath, [`${root}dist/commands.cjs`, '--help']));

// What the MCP shim tells a host at start, worked out here so that it need load nothing to say it.
const { default: server } = await import('../dist/mcp-server.cjs');
replaceFile(`${root}dist/agent-squad-mcp-greeting.json`, JSON.stringify(server.greeting(true)));
replaceFile(`${root}dist/mcp-greeting.json`, JSON.stringify(server.greeting(false)));
