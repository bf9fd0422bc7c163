/** `squad web browsers` and `squad web sign-out`. Neither needs the stack. */

import { SquadError, shown } from '../../engine/base/index.ts';
import { refuseSubagent } from '../../engine/model/index.ts';
import { revokeLinks } from '../http/sign-in-links.ts';
import { listBrowsers, signOut } from '../http/signed-in.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { age, clock, counted } from '../terminal/format.ts';

const SEE_LIST = '`squad web browsers` lists those that are signed in.';

export async function list({ home, out, caller }: Invocation) {
  refuseSubagent(caller, "list the dashboard's browsers");
  const browsers = listBrowsers(home);
  out.result(browsers, () =>
    out.list(
      ['ID', 'BROWSER', 'SIGNED IN', 'LAST SEEN'],
      browsers.map((one) => [one.id, one.name, clock(one.signed_in_at), `${age(one.last_seen_at)} ago`]),
      'No browser is signed in. `squad web` signs one in.',
    ),
  );
}

export async function signOutBrowsers(
  { home, out, caller }: Invocation,
  id: string | undefined,
  flags: { all?: boolean },
) {
  refuseSubagent(caller, 'sign a browser out');
  if ((id === undefined) === !flags.all) {
    throw new SquadError('validation_error', "Give either a browser's id or --all.", SEE_LIST);
  }
  if (flags.all) revokeLinks(home);
  const chosen = listBrowsers(home).filter((browser) => flags.all || browser.id === id);
  if (id !== undefined && chosen.length === 0) {
    throw new SquadError('validation_error', `No browser with the id ${shown(id)} is signed in.`, SEE_LIST);
  }
  for (const browser of chosen) signOut(home, browser.id);
  out.result({ signed_out: chosen.map((browser) => browser.id) }, () =>
    out.line(`Signed out ${flags.all ? counted(chosen.length, 'browser') : chosen[0]?.name}.`),
  );
}
