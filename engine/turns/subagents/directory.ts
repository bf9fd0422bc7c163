/** Refuses unsafe directories. A `workspace` subagent may write all of its own, so the choice could widen its level. */

import { realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { forbidden, type Home, isWithin, projectAround, repositoryOf, userHome } from '../../base/index.ts';
import type { Caller, Subagent } from '../../model/index.ts';

const OF_THE_SYSTEM =
  /^(\/private)?\/((etc|bin|sbin|lib\w*|boot|System|Library|Applications)(\/|$)|usr(?!(\/local)?\/src\/)(\/|$)|(var|opt)$)/;

export function checkDirectory(home: Home, caller: Caller, cwd: string, parent: Subagent | undefined): void {
  const refusal = (message: string) =>
    forbidden(message, 'Name a folder of a project as cwd, or ask for the profile readonly.');
  if (parent && parent.setup.level !== 'full' && !isWithin(cwd, parent.worktree?.path ?? projectAround(parent.cwd)))
    throw refusal(`You may not write in ${cwd}, so neither may a subagent of yours.`);
  const isChecked = caller.isPerson || (caller.run && cwd === caller.cwd);
  const what = !isChecked && whatIsAtStake(home, caller, cwd);
  if (what) throw refusal(`In ${cwd} the job could write ${what}.`);
}

function whatIsAtStake(home: Home, caller: Caller, cwd: string): string | undefined {
  const [user, squad] = [realpathSync(userHome(caller.env)), realpathSync(home.root)];
  // The caller's own repository is allowed, as the user started the main agent there. An HTTP caller can claim any.
  const own = caller.hasNoShell ? undefined : repositoryOf(caller.cwd);
  if (isWithin(user, cwd)) return cwd === user && caller.cwd === user && own ? undefined : "the user's whole home";
  if (cwd.split(sep).includes('.git')) return "git's hooks and config";
  if (isWithin(cwd, squad))
    return isWithin(cwd, join(squad, 'worktrees')) && cwd !== join(squad, 'worktrees')
      ? undefined
      : "Squad's own files";
  if (own && isWithin(cwd, own) && !isWithin(user, own)) return undefined;
  if (isWithin(cwd, user)) return /^(\.|Library(\/|$))/.test(relative(user, cwd)) ? "the user's settings" : undefined;
  return OF_THE_SYSTEM.test(cwd) ? "the system's files" : undefined;
}
