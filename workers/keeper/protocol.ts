/** How workers and keepers find and talk to each other: JSON lines one way, a greeting and then nudges the other. */

import { statSync } from 'node:fs';
import type { Answer, Image } from '../../adapters/common/adapter.ts';
import { programPath } from '../../adapters/common/programs.ts';
import { digest, type Home } from '../../engine/base/index.ts';
import type { Order, RunOrder } from '../../engine/model/index.ts';

/** Raise this when a keeper of the previous release would misread a command. */
export const PROTOCOL = 2;

/** Its fields never change, so that any worker can tell any keeper's age and ask it to go with SIGTERM. */
export interface KeeperGreeting {
  protocol: number;
  build: string;
  pid: number;
  subagent_id: string;
}

export type KeeperCommand =
  /** Start this run, or attach to it if it has begun. */
  | { type: 'run'; order: Order; idleMs: number }
  /** Start the CLI ahead of any run, as a spare. */
  | { type: 'open'; order: RunOrder; idleMs: number }
  | { type: 'answer'; run: number; ask: number; answers: Answer[] }
  | { type: 'steer'; run: number; jobId: string; text: string; images: Image[] }
  | { type: 'cancel'; run: number }
  /** The job is parked: stop its clock until the run is attached again. */
  | { type: 'hold'; run: number }
  | { type: 'leave_if_idle' };

let latestBuild = '';

/** The build that a keeper started now would have. Once the install is gone, the last one seen, whose keepers go on. */
export function currentBuild(): string {
  const program = statSync(programPath('keeper'), { throwIfNoEntry: false });
  if (program) latestBuild = `${program.size}-${program.mtimeMs}`;
  return latestBuild;
}

export function keeperDirectory(home: Home, subagentId: string): string {
  return home.socketPath('k', digest(subagentId, 16));
}

/** With fewer parts this is the prefix of all a subagent's, or all a home's, markers. */
export function treeMarker(home: Home, ...subagentAndEpoch: (string | number)[]): string {
  return `${[digest(home.root, 12), ...subagentAndEpoch].join('.')}.`;
}

/** Of the keepers themselves, for one that is frozen and cannot tell its pid. */
export function keeperMarker(home: Home, ...subagent: string[]): string {
  return `keeper.${treeMarker(home, ...subagent)}`;
}

export function subagentOfMarker(home: Home, marker: string | undefined): string | undefined {
  return marker?.startsWith(treeMarker(home)) ? marker.split('.')[1] : undefined;
}
