import { processCaller } from '../../client/caller.ts';
import { revokeTrust, trustProject } from '../../engine/config/index.ts';
import { refuseSubagent } from '../../engine/model/index.ts';
import type { Invocation } from '../invocation/invocation.ts';

export async function trust({ home, out }: Invocation, flags: { revoke?: boolean }) {
  const caller = processCaller(home);
  refuseSubagent(caller, 'change which projects are trusted');
  if (flags.revoke) {
    const revoked = revokeTrust(home, caller.cwd, caller.env);
    return out.result(revoked, () => {
      for (const file of revoked.files) out.line(`${file} is no longer trusted.`);
      if (revoked.files.length === 0) out.note('No file of this project was trusted.');
    });
  }
  const trusted = trustProject(home, caller.cwd, caller.env);
  out.result(trusted, () => {
    const { files, grants } = trusted;
    if (files.length === 0)
      return out.note(
        'This project has no squad.yml, no agents and no commands for a CLI, so there is nothing to trust.',
      );
    out.line(`Trusted ${files.join(', ')}. ${grants.length > 0 ? 'This grants:' : 'Nothing in it needs trust.'}`);
    for (const grant of grants) out.line(`  ${grant}`);
    out.note('The trust ends when a file changes, or with `squad trust --revoke`.');
  });
}
