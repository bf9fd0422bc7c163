import { existsSync } from 'node:fs';
import type { Place } from '../adapters/common/adapter.ts';
import { userHome } from '../engine/base/index.ts';
import { readEnvironment } from '../engine/config/index.ts';
import type { Ports } from '../engine/model/index.ts';
import { hasChangedSince } from './git/any-change.ts';
import { filesChangedSince } from './git/changed-files.ts';
import { changesToReview } from './git/diff.ts';
import { Git } from './git/git.ts';
import { gitPorts } from './git-ports.ts';
import { Journals } from './keeper/journal.ts';
import { removeKeeperFiles, stopKeeper } from './keeper/keepers.ts';
import { bundleModule, stripTypes } from './workflows/compile.ts';
import { launchScript } from './workflows/launch.ts';
import { readStepJournal } from './workflows/runtime/journal.ts';
import { Checkout } from './worktrees/checkout.ts';

/** A CLI that is only asked about itself must not load a project's settings, which can start servers and hooks. */
function outsideProject(place: Place): Place {
  return { ...place, cwd: [userHome(place.env)].find(existsSync) ?? '/' };
}

export const ports: Ports = {
  inspect: async (cli, place) => (await cli.load()).inspect(outsideProject(place)),
  models: async (cli, place) => (await cli.load()).models(outsideProject(place)),

  changedFiles: (cwd, env, since) => filesChangedSince(new Git(cwd, env), since),
  hasChangedSince: (cwd, env, time) => hasChangedSince(new Git(cwd, env), time),
  latestRun: (home, subagentId) => new Journals(home, subagentId).latest(),
  changesToReview: (cwd, env, copy) => changesToReview(new Git(cwd, env), copy),
  notify: async (dispatch) => (await import('./notifications/send.ts')).send(dispatch),
  git: gitPorts,
  workflows: { stripTypes, bundle: bundleModule, launch: launchScript, journalled: readStepJournal },

  async clearAway(home, { id, worktree }) {
    await stopKeeper(home, id);
    if (worktree) await new Checkout({ worktree, home, subagentId: id, env: readEnvironment(home, id) ?? {} }).erase();
    removeKeeperFiles(home, id);
  },
};
