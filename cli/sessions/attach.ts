import { attachCommand } from '../../client/engine.ts';
import { shellWord } from '../../client/wording.ts';
import { SquadError } from '../../engine/base/index.ts';
import { runNativeInterface } from '../../workers/takeover.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { EXIT } from '../terminal/exit-codes.ts';

export async function attach(invocation: Invocation, alias: string, flags: { session?: string; print?: boolean }) {
  const { out, home, env } = invocation;
  const onlyPrint = flags.print || out.json;
  return invocation.local().holding(
    invocation.caller,
    { alias, session_id: flags.session },
    {
      check(found) {
        if (!onlyPrint || found.mailbox.length === 0) return;
        const hint =
          'Wait for them, or leave --print out: Squad then holds them back while you are in the conversation.';
        throw new SquadError(
          'validation_error',
          `"${found.alias}" has unfinished jobs, which would write to it too.`,
          hint,
        );
      },
      onWait: (job) => out.note(`Waiting for ${job.id} to end. \`squad jobs cancel ${job.id}\` ends it now.`),
      use: async (subagent) => {
        if (!onlyPrint) {
          out.note(`Squad holds the jobs of "${subagent.alias}" until you leave.`, 'dim');
          return (await runNativeInterface(home, subagent, env)) === 0 ? EXIT.done : EXIT.failed;
        }
        const command = attachCommand(subagent);
        out.result({ command, cwd: subagent.cwd }, () => {
          out.line(`cd ${shellWord(subagent.cwd)} && ${command.map(shellWord).join(' ')}`);
          out.note(
            `Squad cannot tell when you leave that command, so send "${subagent.alias}" nothing until you have.`,
          );
        });
        return EXIT.done;
      },
    },
  );
}
