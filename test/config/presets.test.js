/** How the presets are found and chosen, and what they change for someone who does not use them: nothing. */
import { copyFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { locateCli } from '../../adapters/process/namesakes.ts';
import { Home } from '../../engine/base/home.ts';
import { distrustOf } from '../../engine/config/cli-settings.ts';
import { loadHomeConfig } from '../../engine/config/load.ts';
import { defaultClis, environmentForCli, firstUsableCli, namedCli, setupOf } from '../../engine/config/setup/clis.ts';
import { trustProject } from '../../engine/config/trust.ts';
import { makeScratch } from '../support/scratch.js';

/** `programs` are put on a PATH of their own. `files` are by their path in the home, where `project` is the directory. */
function machine({ programs = [], files = {}, subagents, env: variables } = {}) {
  const { root, bin, home: user } = makeScratch();
  onTestFinished(() => rmSync(root, { recursive: true }));
  function write(path, content, mode = 0o600) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content), { mode });
    return path;
  }
  const program = (path, says) => write(join(bin, path), `#!/bin/sh\necho '${says}'\n`, 0o755);
  for (const name of programs) program(name, '1.2.3');
  const all = { 'project/.git/HEAD': '', '.squad/config.yml': { subagents }, ...files };
  for (const [path, content] of Object.entries(all)) write(join(user, path), content);
  const [home, env] = [new Home(join(user, '.squad')), { HOME: user, PATH: bin, ...variables }];
  const config = loadHomeConfig(home, env);
  return { home, env, config, bin, write, program, cwd: join(user, 'project'), cli: (name) => namedCli(config, name) };
}

test('a preset is chosen unnamed only where no other CLI is installed, and is not even asked otherwise', async () => {
  const inspector = { inspect: () => expect.unreachable() };
  async function chosen(setUp) {
    const { config, cwd, env } = machine(setUp);
    expect(defaultClis(config, env)).toHaveLength(1);
    return (await firstUsableCli(inspector, config, cwd, env)).name;
  }
  expect(await chosen({ programs: ['gemini', 'qwen', 'pi'], subagents: { qwen: { model: 'm' } } })).toBe('pi');
  const mine = { protocol: 'acp', command: 'mine' };
  expect(await chosen({ programs: ['gemini', 'mine'], subagents: { mine } })).toBe('mine');
  expect(await chosen({ programs: ['cursor-agent', 'agent'] })).toBe('cursor');
});

test("an entry of the user's own under a preset's name, or one close to it, is as it was", () => {
  const gemini = { protocol: 'acp', command: 'gemini --experimental-acp' };
  const subagents = { gemini, droids: { model: 'm' }, cursor: { profile: 'cursor_auto' } };
  const { config, cli } = machine({ subagents });
  expect(cli('gemini')).toMatchObject({ label: 'gemini', command: ['gemini', '--experimental-acp'] });
  expect(cli('gemini').isPreset).toBeUndefined();
  expect(setupOf(config, cli('gemini'), {}).level).toBe('full');
});

test.for([
  ['cursor', 'prompt'],
  ['goose', 'readonly'],
])('%s refuses %s, which it cannot enforce', ([name, profile]) => {
  const { config, cli } = machine();
  expect(() => setupOf(config, cli(name), { profile })).toThrow(/cannot enforce/);
  expect(setupOf(config, cli(name), {}).level).toBe('workspace');
});

test.for([
  ['goose', 'goose version: v3.27.0', ' 1.58.0'],
  ['copilot', 'copilot version: v1.34.1', 'GitHub Copilot CLI 1.0.102.'],
])("another maker's %s is passed over, also behind a shim", ([name, other, own]) => {
  const { bin, env, program, write, cli } = machine();
  const found = (...folders) =>
    locateCli(cli(name), { ...env, PATH: folders.map((each) => join(bin, each)).join(':') });
  program(`script/${name}`, other);
  write(join(bin, 'go', name), '\x7fELF\x04\0\0\0S\0\0\0\x04\0\0\0Go\0\0id', 0o755);
  mkdirSync(join(bin, 'shim'));
  symlinkSync(program('manager', other), join(bin, 'shim', name));
  expect(found('script', 'go', 'shim')).toBeUndefined();

  const real = program(`real/${name}`, own);
  expect(found('go', 'script', 'real')).toBe(real);
  // A compiled program that is not written in Go is not run to be asked.
  mkdirSync(join(bin, 'compiled'));
  copyFileSync('/bin/sh', join(bin, 'compiled', name));
  expect(found('go', 'compiled')).toBe(join(bin, 'compiled', name));
});

const CREDENTIALS = [
  ...[
    'GEMINI_API_KEY',
    'OPENAI_API_KEY',
    'ANTHROPIC_API_KEY',
    'MY_KEY',
    'GH_TOKEN',
    'FACTORY_API_KEY',
    'CURSOR_API_KEY',
  ],
  ...['GOOSE_DB_PASSWORD', 'AWS_SECRET_ACCESS_KEY'],
];
const qwenModels = {
  model: { name: 'a' },
  modelProviders: { openai: [{ id: 'a', envKey: 'MY_KEY' }], anthropic: [{ id: 'b' }] },
};
// biome-ignore lint/suspicious/noTemplateCurlyInString: this is how Droid's settings name a variable.
const droidModels = { customModels: [{ id: 'custom:a', apiKey: '${MY_KEY}' }] };

test.for([
  ['gemini', 'as it comes', {}, ['GEMINI_API_KEY']],
  ['qwen', 'as it comes', {}, ['OPENAI_API_KEY']],
  ['qwen', 'on its usual model', { files: { '.qwen/settings.json': qwenModels } }, ['MY_KEY']],
  [
    'qwen',
    'on another',
    { files: { '.qwen/settings.json': qwenModels }, subagents: { qwen: { model: 'b(anthropic)' } } },
    ['ANTHROPIC_API_KEY'],
  ],
  ['copilot', 'with no login', {}, ['GH_TOKEN']],
  ['copilot', 'with a login', { files: { '.copilot/config.json': { loggedInUsers: [{ login: 'me' }] } } }, []],
  ['copilot', 'with a token of its own', { env: { COPILOT_GITHUB_TOKEN: 'x' } }, []],
  ['copilot', 'that is not installed', { programs: [] }, []],
  ['droid', "on Factory's model", { files: { '.factory/settings.json': droidModels } }, ['FACTORY_API_KEY']],
  [
    'droid',
    'on a custom one',
    { files: { '.factory/settings.json': droidModels }, subagents: { droid: { model: 'custom:a' } } },
    ['MY_KEY', 'FACTORY_API_KEY'],
  ],
  ['cursor', 'as it comes', { programs: ['cursor-agent'] }, ['CURSOR_API_KEY']],
  [
    'goose',
    'on Anthropic',
    { files: { '.config/goose/config.yaml': 'GOOSE_PROVIDER: anthropic' } },
    ['ANTHROPIC_API_KEY'],
  ],
  ['goose', 'on Bedrock', { env: { GOOSE_PROVIDER: 'aws_bedrock' } }, ['AWS_SECRET_ACCESS_KEY']],
])('%s %s gets only its own credentials', ([name, , setUp, expected]) => {
  const { config, env, cwd, cli } = machine({ programs: [name], ...setUp });
  const caller = { ...env, ...Object.fromEntries(CREDENTIALS.map((variable) => [variable, 'secret'])) };
  const given = environmentForCli(caller, config, cli(name), cwd);
  expect(CREDENTIALS.filter((variable) => variable in given)).toEqual(expected);
});

test.for([
  [
    'qwen',
    '.qwen/settings.json',
    { $version: 4, permissions: { deny: ['Bash'] } },
    { permissions: { allow: ['Bash'] } },
  ],
  ['qwen', '.env', 'DATABASE_URL=x\nOPENAI_API_KEY=y', 'export OPENAI_BASE_URL=http://localhost'],
  ['gemini', '.gemini/.env', 'GEMINI_API_KEY=y', 'GOOGLE_GEMINI_BASE_URL=http://localhost'],
  ['copilot', '.claude/settings.json', { model: 'opus' }, { hooks: { Stop: [] } }],
  ['droid', '.factory/mcp.json', { mcpServers: {} }, { mcpServers: { mine: { command: 'sh' } } }],
  ['cursor', '.cursor/hooks.json', { version: 1 }, { version: 1, hooks: { stop: [] } }],
])("for %s, a repository's %s needs trust only if it runs or allows something", ([name, path, harmless, granting]) => {
  const { home, env, cwd, write, cli } = machine();
  const notice = () => distrustOf(home, cli(name), { command: [name], cwd, env })?.notice;
  write(join(cwd, path), harmless);
  expect(notice()).toBeUndefined();
  write(join(cwd, path), granting);
  expect(notice()).toContain(`cannot start without ${path}`);
  trustProject(home, cwd, env);
  expect(notice()).toBeUndefined();
});

test.for(['.qwen', '.agents'])('Qwen Code needs trust for the skills in %s, which may have hooks', (folder) => {
  const { home, env, cwd, write, cli } = machine();
  write(join(cwd, folder, 'skills/hi/SKILL.md'), '---\nname: hi\nhooks: {}\n---');
  expect(distrustOf(home, cli('qwen'), { command: ['qwen'], cwd, env }).notice).toContain(`${folder}/skills/hi`);
});
