/** Claude Code's hooks. One runs after every tool call, so whatever needs a library is in a bundle that loads late. */

import { readFileSync } from 'node:fs';
import { programPath } from '../../adapters/common/programs.ts';
import { Home, messageOf } from '../../engine/base/index.ts';
import { drain } from './drain.ts';
import type * as Measure from './measure.ts';
import type { HookInput, HookOutput } from './protocol.ts';

const measuring = () => require(programPath('hook-measure')) as typeof Measure;

async function answer(): Promise<HookOutput | undefined> {
  const input: HookInput = JSON.parse(readFileSync(0, 'utf8'));
  const home = Home.of(process.env);
  switch (input.hook_event_name) {
    case 'PostToolUse':
    case 'UserPromptSubmit':
      return drain(home, process.env, input);
    case 'PreToolUse':
      return input.tool_name === 'SendMessage' ? measuring().onSend(home, process.env, input) : undefined;
    case 'SubagentStop':
      await measuring().onStop(home, process.env, input);
  }
  return undefined;
}

// The exit code is 0 whatever happens: no fault here may hold up the user's session.
answer().then(
  (output) => output && process.stdout.on('error', () => {}).write(JSON.stringify(output)),
  (error) => console.error(`Squad's hook did nothing: ${messageOf(error)}`),
);
