import type { Command } from 'commander';
import { handle } from '../invocation/command.ts';

const serving = () => import('./web.ts');
const browsers = () => import('./browsers.ts');

export function addWebCommands(program: Command): void {
  const web = program
    .command('web')
    .description('open the dashboard, signed in; it stays up in the background')
    .option('--no-open', 'only print the link')
    .option('--phone', 'make the link for server.public_url, and show it as a QR code')
    .option('--port <n>', 'serve it on this port from now on; 0 takes a free one (default: server.port, 28771)');
  handle(web, async () => (await serving()).web);
  handle(
    web.command('stop').description('stop serving the dashboard, until the next `squad web`'),
    async () => (await serving()).stop,
  );
  handle(
    web.command('browsers').description('list the browsers that are signed in'),
    async () => (await browsers()).list,
  );
  handle(
    web.command('sign-out [id]').description('sign a browser out').option('--all', 'every browser, and unused links'),
    async () => (await browsers()).signOutBrowsers,
  );
}
