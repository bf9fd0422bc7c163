import { spawn } from 'node:child_process';
import { html } from 'hono/html';
import { locate } from '../../adapters/process/locate.ts';
import { type Environment, writePrivateFile } from '../../engine/base/index.ts';

/** Does nothing where there is no desktop. `page` is a path in the home, for a file that leads to `url`. */
export function openInBrowser(page: string, env: Environment, url: string): void {
  const name = process.platform === 'darwin' ? 'open' : (env.DISPLAY || env.WAYLAND_DISPLAY) && 'xdg-open';
  const opener = name && locate(name, env.PATH);
  if (!opener) return;
  // Other users can read a process's arguments, so the link goes through a private file.
  writePrivateFile(page, String(html`<meta http-equiv="refresh" content="0;url=${url}"><a href="${url}">Squad</a>`));
  spawn(opener, [page], { env, detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}
