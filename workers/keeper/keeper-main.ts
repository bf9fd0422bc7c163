import { setTimeout as sleep } from 'node:timers/promises';
import { Home } from '../../engine/base/index.ts';
import { claim } from '../processes/claim.ts';
import { guardTree } from '../processes/guard.ts';
import { HOME_CHECK_MS, onHomeDeleted } from '../processes/home-watch.ts';
import { endTree } from '../processes/tree.ts';
import { Keeper } from './keeper.ts';
import { keeperDirectory, treeMarker } from './protocol.ts';

async function main(subagentId: string): Promise<void> {
  const home = Home.of(process.env);
  let ready: (keeper: Keeper) => void = () => {};
  const started = new Promise<Keeper>((resolve) => {
    ready = resolve;
  });
  const claimed = await claim(
    keeperDirectory(home, subagentId),
    (socket) => void started.then((keeper) => keeper.serve(socket)),
  );
  if (!claimed) return;

  const marker = treeMarker(home, subagentId, claimed.epoch);
  const standDown = guardTree(marker);
  const keeper = new Keeper(
    home,
    subagentId,
    marker,
    endTree(treeMarker(home, subagentId)),
    () => void standDown().then(() => process.exit(0)),
  );
  ready(keeper);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => keeper.leave());
  onHomeDeleted(home, async () => {
    // The workers go first, or one would start another keeper in this one's place.
    await sleep(HOME_CHECK_MS);
    // Not by way of `leave`, which would write to a home that is no longer this keeper's.
    await endTree(marker);
    await standDown();
    process.exit(0);
  });
  // The worker that waits for this word may have died.
  process.stdout.on('error', () => {}).write('listening\n');
}

void main(process.argv[2] ?? '');
