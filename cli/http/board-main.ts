/** The board service of docker-compose.yml: `board HOST PORT`, on SQUAD_REDIS_URL. It starts no workers. */

import { Home, problemOf } from '../../engine/base/index.ts';
import { startServer } from './server.ts';
import { homeToken } from './token.ts';

async function main(): Promise<void> {
  const [host = '127.0.0.1', port] = process.argv.slice(2);
  const token = homeToken(Home.of(process.env));
  const server = await startServer({ address: process.env.SQUAD_REDIS_URL ?? '', host, port: Number(port), token });
  console.log('Bull Board is ready. On the host, `squad board` opens it signed in.');
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, server.close);
}

main().catch((error) => {
  console.error(problemOf(error).message);
  process.exitCode = 1;
});
