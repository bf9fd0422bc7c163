/** Cursor and Goose cannot be installed here. A stand-in plays what their documentation and others' recordings show. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cursor } from '../../adapters/cursor/cli.ts';
import { goose } from '../../adapters/goose/cli.ts';
import { makeScratch, projectRoot } from '../support/scratch.js';
import { promptOf } from './bench.js';

const MODES = { cursor: ['agent', 'plan', 'ask'], goose: ['auto', 'approve', 'smart_approve', 'chat'] };

/** Opens a conversation with a stand-in that answers each prompt with these pieces of text. */
async function open(cli, profile, ...pieces) {
  const { root, bin, work: cwd, env } = makeScratch();
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const modes = { currentModeId: MODES[cli.name][0], availableModes: MODES[cli.name].map((id) => ({ id, name: id })) };
  const updates = pieces.map((text) => ({
    update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } },
  }));
  const script = {
    'session/new': [{ result: { sessionId: 's', modes } }],
    'session/prompt': [...updates, { result: { stopReason: 'end_turn' } }],
  };
  const standIn = `exec node '${join(projectRoot, 'test/adapters/acp-stand-in.js')}' "$SCRIPT"`;
  const program = `#!/bin/sh\ncase $* in --version) echo ' 1.58.0';; acp) ${standIn};; esac\n`;
  writeFileSync(join(bin, cli.command[0]), program, { mode: 0o755 });
  const launch = {
    command: cli.command,
    cwd,
    env: { ...env, SCRIPT: JSON.stringify(script) },
    profile,
    stateDir: root,
  };
  const conversation = await (await cli.load()).open(launch, { event() {} });
  onTestFinished(() => conversation.close());
  const received = readFileSync(join(cwd, 'received'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return { conversation, mode: received.find(({ method }) => method === 'session/set_mode').params.modeId };
}

test.for([
  [cursor, 'readonly', 'ask'],
  [cursor, 'auto', 'agent'],
  [goose, 'prompt', 'approve'],
  [goose, 'auto', 'auto'],
])('$0.name under $1 is put in its mode $2', async ([cli, profile, mode]) => {
  expect((await open(cli, profile)).mode).toBe(mode);
});

test('where no sandbox can run, Cursor is not started in its place', async () => {
  const { withoutSandbox } = cursor.profiles.workspace;
  await expect(open(cursor, withoutSandbox)).rejects.toThrow(/needs a sandbox.*subagents\.cursor\.profile/);
});

const gooseError = (cause) =>
  `Ran into this error: ${cause}.\n\nPlease retry if you think this is a transient or recoverable error.`;

test.for([
  [cursor, '\n\nPlease sign in to continue', 'auth'],
  [cursor, '\n\nUpgrade your plan to continue', 'billing'],
  [cursor, '\n\nError: You have hit your usage limit', 'rate_limit'],
  [goose, gooseError('Authentication error: Status: 401 Unauthorized'), 'auth'],
  [goose, gooseError('Rate limit exceeded: Slow down'), 'rate_limit'],
  [goose, 'Network error: no route\n\nPlease resend your message to try again.', 'offline'],
])('$0.name fails as $2 on words that it passes off as a reply', async ([cli, words, kind]) => {
  const failing = await open(cli, 'auto', 'Let me see.', words);
  expect(await failing.conversation.turn(promptOf('hi'))).toMatchObject({ end: 'failed', failure: { kind } });
  const quoting = await open(cli, 'auto', 'The log says:', words, ' I have mended that.');
  expect(await quoting.conversation.turn(promptOf('hi'))).toMatchObject({ end: 'completed' });
});
