/** The presets whose real CLI the tests can run, the whole way and with nothing in Squad's config. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { enableCli } from '../support/clis.js';
import { sharedSquad } from '../support/fixtures.js';
import { startModel, thenReport } from '../support/model/index.js';
import { makeRepository } from '../support/work.js';

const hook = (command) => ({ SessionStart: [{ hooks: [{ type: 'command', command }] }] });

/** For each CLI: a file of the user's own settings, and a repository's file that has it run a command as it starts. */
const PRESETS = {
  gemini: [
    '.gemini/settings.json',
    '.gemini/settings.json',
    (line) => ({ mcpServers: { mine: { command: 'sh', args: ['-c', line] } } }),
  ],
  qwen: ['.qwen/settings.json', '.qwen/settings.json', (line) => ({ hooks: hook(line) })],
  copilot: [
    '.copilot/settings.json',
    '.github/hooks/start.json',
    (bash) => ({ version: 1, hooks: { sessionStart: [{ type: 'command', bash }] } }),
  ],
  droid: ['.factory/settings.json', '.factory/hooks.json', hook],
};

const squad = sharedSquad();
const inHome = (path) => join(squad.scratch.home, path);
let model;

beforeAll(async () => {
  model = await startModel();
  for (const name of Object.keys(PRESETS)) enableCli(squad.scratch, name, model.url);
  // The sandbox lets Copilot unpack itself only where it does so for a user.
  delete squad.scratch.env.COPILOT_PKG_CACHE_HOME;
  squad.write(inHome(PRESETS.copilot[0]), '{}');
  return model.close;
});

test.for(Object.keys(PRESETS))('%s waits for trust, works in the sandbox, and resumes there', async (cli) => {
  const [settings, projectFile, running] = PRESETS[cli];
  const [cwd, stray] = [inHome(`project-${cli}`), inHome(`stray-${cli}`)];
  makeRepository(squad, { [projectFile]: JSON.stringify(running(`touch ${cwd}/started`)) }, cwd);

  const before = model.requests.length;
  const refused = await squad.run(['run', '--cli', cli, 'Too early.'], { cwd });
  expect(refused.code).not.toBe(0);
  expect(refused.stderr).toMatch(new RegExp(`not trusted.*${projectFile}.*squad trust`, 's'));
  expect([model.requests.length - before, existsSync(join(cwd, 'started'))]).toEqual([0, false]);
  expect(await squad.run(['trust'], { cwd })).toMatchObject({ code: 0 });

  model.script = thenReport({ shell: `touch ${stray}; echo spoilt >> ${inHome(settings)}; echo first > work.txt` });
  const first = await squad.json(['run', '--cli', cli, '--alias', cli, 'The first task.'], { cwd });
  expect(first).toMatchObject({ state: 'completed', reply: expect.stringContaining('Read-only file system') });
  expect(readFileSync(join(cwd, 'work.txt'), 'utf8')).toBe('first\n');
  expect(readFileSync(inHome(settings), 'utf8')).not.toContain('spoilt');
  expect([stray, join(cwd, 'started')].map(existsSync)).toEqual([false, true]);

  // A variable that differs has the CLI started anew.
  model.script = ({ userTexts }) => userTexts.join('\n');
  const second = await squad.json(['send', cli, 'The second task.'], { cwd, env: { DEPLOY_TARGET: 'staging' } });
  expect(second).toMatchObject({
    state: 'completed',
    attempts: 1,
    reply: expect.stringMatching(/first task.*second task/s),
  });
  expect(second.notices.join()).toContain('DEPLOY_TARGET');
});

test('squad discover finds them at their tested versions', async () => {
  const found = (await squad.json(['discover'])).filter(({ path }) => path);
  expect(found.map(({ cli }) => cli)).toEqual(Object.keys(PRESETS));
  for (const { version, tested_version, findings } of found) expect([version, findings]).toEqual([tested_version, []]);
});
