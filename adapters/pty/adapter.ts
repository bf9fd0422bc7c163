import type { Adapter } from '../common/adapter.ts';
import { invalid } from '../common/failure.ts';
import { checkPlace } from '../process/cli-process.ts';
import type { Policy } from './bridge.ts';
import { PtyConversation } from './conversation.ts';
import { loadPty } from './terminal.ts';

const APPROVALS: Record<string, Policy['approvals']> = { auto: 'allow', prompt: 'ask', readonly: 'deny' };

export function ptyAdapter(inputLine?: string): Adapter {
  return {
    async open(launch, listener) {
      const { profile, tools, command } = launch;
      const approvals = APPROVALS[profile];
      if (!approvals || tools) {
        const wanted = approvals ? 'a list of tools' : `the profile ${profile}`;
        throw invalid(`${command[0]} cannot be held to ${wanted}`);
      }
      checkPlace(launch);
      await loadPty();
      return new PtyConversation(launch, listener, { profile, approvals }, inputLine);
    },

    // Nothing says that such a program has `--version`, or what else it would do with the flag.
    async inspect(place) {
      checkPlace(place);
      await loadPty();
      return { login: 'unknown' };
    },

    models: async () => [],
  };
}
