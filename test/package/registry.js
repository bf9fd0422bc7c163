/** An npm registry on loopback, which serves the packages that the checkout has installed. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { packages } from '../../package-lock.json';
import { projectRoot } from '../support/scratch.js';

/** `audited` holds the versions, by package, that the last `npm audit` asked about. `without` names packages to lack. */
export async function startRegistry({ without }) {
  const installed = Object.keys(packages)
    .filter((path) => path && existsSync(join(projectRoot, path, 'package.json')))
    .map((path) => ({ path, ...JSON.parse(readFileSync(join(projectRoot, path, 'package.json'), 'utf8')) }))
    .filter(({ name }) => !without.includes(name));

  const server = createServer(async (request, response) => {
    const wanted = decodeURIComponent(request.url.slice(1));
    if (wanted === '-/npm/v1/security/advisories/bulk') {
      registry.audited = JSON.parse(gunzipSync(await buffer(request)));
      return response.end('{}');
    }
    const packed = installed.find(({ path }) => wanted === `${path}.tgz`);
    if (packed) {
      // Types and source maps are most of the files, and would only slow the install.
      const args = ['-cf', '-', '--exclude=node_modules', '--exclude=*.map', '--exclude=*.ts', basename(packed.path)];
      return spawn('tar', args, { cwd: join(projectRoot, dirname(packed.path)) }).stdout.pipe(response);
    }
    const versions = installed
      .filter(({ name }) => name === wanted)
      .map(({ path, ...manifest }) => [
        manifest.version,
        { ...manifest, dist: { tarball: `${registry.url}${path}.tgz` } },
      ]);
    response.writeHead(versions.length > 0 ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ name: wanted, versions: Object.fromEntries(versions) }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const registry = { url: `http://127.0.0.1:${server.address().port}/`, close: () => server.close() };
  return registry;
}
