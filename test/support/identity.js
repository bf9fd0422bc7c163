/** Runs a scratch Squad's commands as root or as an ordinary user, whichever of the two the tests run as. */
import { execFileSync, spawnSync } from 'node:child_process';
import { programFile } from './squad.js';

const NOBODY = 65534;
const dropToNobody = ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];

/** The second way to be an ordinary user is for a checkout that only root can read. */
const WAYS = {
  root: [['unshare', '--map-root-user']],
  'an ordinary user': [dropToNobody, ['unshare', '--map-user=1000', '--map-group=1000']],
};

export const IDENTITIES = Object.keys(WAYS);

/** The words that start a command with this identity, or undefined where the system offers no way to it. */
export function wayToBe(identity) {
  if ((identity === 'root') === (process.getuid() === 0)) return [];
  const trial = [process.execPath, programFile('squad'), '--version'];
  return WAYS[identity].find(([program, ...words]) => spawnSync(program, [...words, ...trial]).status === 0);
}

/** Hands over the files that the test has made so far. From then on it must act only through Squad's commands. */
export function become(squad, way) {
  squad.prefix = way;
  if (way === dropToNobody) execFileSync('chown', ['-hR', `${NOBODY}:${NOBODY}`, squad.scratch.root]);
}

/** Lets the test clean up, once the other user's stack has stopped. */
export function takeBack(squad) {
  if (squad.prefix === dropToNobody) execFileSync('chown', ['-hR', '0:0', squad.scratch.root]);
}
