// Applies some work, and dies by SIGKILL just before its Nth change to a file or start of git. It prints how many it made.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { Home } from '../../engine/base/home.ts';
import { applyWork } from '../../workers/apply/apply.ts';
import { Git } from '../../workers/git/git.ts';

const { home, repository, work, wording, dieAt } = JSON.parse(process.argv[2]);
let steps = 0;
/** The steps that move a file into or out of the checkout. */
const moves = [];
// Until the staging folder is made, nothing outside git's objects has been touched.
let isCounting = false;

const watched = [
  ...['renameSync', 'rmSync', 'rmdirSync', 'mkdirSync', 'chmodSync'].map((name) => [fs, name]),
  [childProcess, 'spawn'],
];
for (const [module, name] of watched) {
  const real = module[name];
  module[name] = (...args) => {
    isCounting ||= String(args[0]).includes('.squad-apply-');
    if (isCounting && ++steps === dieAt) process.kill(process.pid, 'SIGKILL');
    if (name === 'renameSync' && args.join().includes('.squad-apply-')) moves.push(steps);
    return real(...args);
  };
}
syncBuiltinESMExports();

applyWork(new Home(home), new Git(repository, process.env), work, 'sync', wording).then(
  () => console.log(JSON.stringify({ steps, moves })),
  ({ code, message }) => console.log(JSON.stringify({ steps, code, message })),
);
