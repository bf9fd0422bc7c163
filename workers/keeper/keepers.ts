/** A home's keepers, seen from outside a run. */

import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { within } from '../../adapters/process/within.ts';
import type { Home } from '../../engine/base/index.ts';
import { removeSubagentFiles } from '../../engine/config/index.ts';
import { endTree } from '../processes/tree.ts';
import { KeeperLink } from './link.ts';
import { type KeeperCommand, keeperDirectory, keeperMarker, treeMarker } from './protocol.ts';

const GREETING_MS = 2000;
/** A keeper that takes no notice of a connection for this long counts as frozen. */
export const FROZEN_MS = 5000;

async function linkAll(home: Home): Promise<KeeperLink[]> {
  if (!existsSync(home.root)) return [];
  const parent = home.socketPath('k');
  const links: KeeperLink[] = [];
  for (const name of existsSync(parent) ? readdirSync(parent) : []) {
    const link = await KeeperLink.at(join(parent, name));
    if (link) links.push(link);
  }
  return links;
}

export async function listKeepers(home: Home): Promise<{ pid: number; subagent_id: string }[]> {
  const links = await linkAll(home);
  const greetings = await Promise.all(
    links.map((link) => within(GREETING_MS, link.greeting).finally(() => link.close())),
  );
  return greetings.flatMap((greeting) => (greeting ? [{ pid: greeting.pid, subagent_id: greeting.subagent_id }] : []));
}

/** A command's keeper is known by its job's id, and leaves when the command has ended. */
export const runsCommand = ({ subagent_id }: { subagent_id: string }) => subagent_id.startsWith('job_');

/** Suspends every run, and returns once no keeper and no CLI of this home is left. */
export async function stopKeepers(home: Home): Promise<void> {
  await Promise.all((await linkAll(home)).map((link) => link.dismiss()));
  // One may be frozen, or so new that it does not listen yet.
  await endTree(keeperMarker(home));
  await endTree(treeMarker(home));
}

export async function stopKeeper(home: Home, subagentId: string): Promise<void> {
  const link = await KeeperLink.toLive(home, subagentId);
  if (link && !(await link.dismiss())) await killKeeper(home, subagentId);
  await endTree(treeMarker(home, subagentId));
}

/** For a keeper that has stopped and will never be started again. */
export function removeKeeperFiles(home: Home, subagentId: string): void {
  removeSubagentFiles(home, subagentId);
  rmSync(keeperDirectory(home, subagentId), { recursive: true, force: true });
}

/** With its CLI. Its run then counts as lost, as after a crash. */
export function killKeeper(home: Home, subagentId: string): Promise<void> {
  return endTree(keeperMarker(home, subagentId));
}

export async function killIfFrozen(home: Home, subagentId: string): Promise<void> {
  const link = await KeeperLink.toLive(home, subagentId);
  if (link && !(await within(FROZEN_MS, link.greeting)) && link.isOpen) await killKeeper(home, subagentId);
  link?.close();
}

/** Does nothing if the subagent has no keeper. */
export async function tellKeeper(home: Home, subagentId: string, command: KeeperCommand): Promise<void> {
  const link = await KeeperLink.toLive(home, subagentId);
  link?.send(command);
  link?.close();
}
