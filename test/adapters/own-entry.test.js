/** Any ACP agent can be added by config alone, also under a preset's name, which such an entry replaces. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { enableCli } from '../support/clis.js';
import { ownSquad } from '../support/fixtures.js';
import { startModel, thenReport } from '../support/model/index.js';

/** What Gemini CLI needed before it had a preset, and people still have. */
const GEMINI_CONFIG = `subagents:
  gemini:
    protocol: acp
    command: gemini --acp
    writable: [~/.gemini]
`;

test('Gemini CLI works from config alone: it writes, resumes after a restart, and obeys read-only', async () => {
  const model = await startModel();
  onTestFinished(model.close);
  const squad = ownSquad({ config: GEMINI_CONFIG });
  enableCli(squad.scratch, 'gemini', model.url);
  const file = (name) => join(squad.work, name);
  const writes = (name) => thenReport({ write: { path: file(name), content: 'hello\n' } });

  model.script = writes('a.txt');
  const first = await squad.json(['run', 'Write the first file.', '--cli', 'gemini', '--alias', 'gem']);
  expect(first).toMatchObject({ status: 'completed', cli: 'gemini' });
  expect(readFileSync(file('a.txt'), 'utf8')).toBe('hello\n');

  await squad.run(['down']);
  model.script = ({ userTexts }) => userTexts.join('\n');
  const second = await squad.run(['send', 'gem', 'What did I ask?']);
  expect(second).toMatchObject({ code: 0, stdout: expect.stringContaining('Write the first file.') });

  model.script = writes('b.txt');
  const third = await squad.json(['run', 'Write another.', '--cli', 'gemini', '--profile', 'readonly']);
  expect(third.status).toBe('completed');
  expect(JSON.stringify(third)).toContain('Denied under readonly');
  expect(existsSync(file('b.txt'))).toBe(false);
});
