import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { enableCli } from '../support/clis.js';
import { ownSquad } from '../support/fixtures.js';
import { startModel } from '../support/model/index.js';
import { startRedis } from '../support/redis.js';
import { programFile } from '../support/squad.js';

/** Only the scratch's own programs are on the PATH. `real` names the real CLIs among them. */
async function machine(...real) {
  const squad = ownSquad();
  squad.env.PATH = squad.scratch.bin;
  const model = await startModel();
  onTestFinished(() => model.close());
  for (const name of real) enableCli(squad.scratch, name, model.url);
  async function doctor(...flags) {
    const { code, stdout } = await squad.run(['doctor', '--json', ...flags]);
    const { clis, findings } = JSON.parse(stdout);
    const said = (subject) =>
      findings
        .filter((finding) => finding.subject === subject)
        .map(({ level, message, fix = '' }) => `${level}: ${message} ${fix}`)
        .join('\n');
    return { code, said, cli: (name) => clis.find(({ cli }) => cli === name) };
  }
  return { squad, doctor, at: (path) => join(squad.env.HOME, path) };
}

test("Codex's path, version, login and registration, as they change", async () => {
  const { squad, doctor, at } = await machine('codex');
  const [codex, claude] = await squad.json(['discover']);
  expect(codex).toMatchObject({ path: join(squad.scratch.bin, 'codex'), login: 'api_key', registration: 'none' });
  expect(codex.version).toBe(codex.tested_version);
  expect(claude).toMatchObject({ path: null, findings: [{ fix: expect.stringContaining('npm install') }] });

  await squad.run(['install', 'codex']);
  const healthy = await doctor('--strict');
  expect([healthy.code, healthy.cli('codex').registration]).toEqual([0, 'registered']);
  expect(existsSync(squad.home.path('logs'))).toBe(false);

  const file = at('.codex/config.toml');
  const moved = readFileSync(file, 'utf8').replace(programFile('squad-mcp'), at('gone/squad-mcp.cjs'));
  squad.write(file, moved.replace('model_provider = "scripted"', ''));
  const broken = await doctor();
  expect(broken.code).toBe(1);
  expect(broken.said('codex')).toMatch(/problem: .*not logged in.*codex login.*\nproblem: .*gone.*squad install codex/);
});

test('an exported key that would be billed in place of a subscription is pointed out, until it is denied', async () => {
  const { squad, doctor, at } = await machine('claude');
  const login = { accessToken: 'dummy', expiresAt: 4e12, scopes: ['user:inference'], subscriptionType: 'max' };
  const credentials = squad.write(at('.claude/.credentials.json'), JSON.stringify({ claudeAiOauth: login }));
  const billed = await doctor();
  expect([billed.code, billed.cli('claude').login]).toEqual([0, 'api_key']);
  expect(billed.said('claude')).toMatch(/warning: ANTHROPIC_API_KEY .* not to your subscription.*deny/);

  squad.configure({ env: { deny: ['ANTHROPIC_API_KEY'] } });
  expect((await doctor()).cli('claude').login).toBe('subscription');

  squad.configure({});
  rmSync(credentials);
  expect((await doctor()).said('claude')).not.toContain('warning');
});

test('an old CLI, an untested one, and none at all', async () => {
  const { squad, doctor } = await machine();
  expect((await doctor()).said('CLIs')).toMatch(/^problem: No coding CLI/);
  chmodSync(squad.write(join(squad.scratch.bin, 'claude'), '#!/bin/sh\necho 2.1.40\n'), 0o755);
  squad.configure({ subagents: { mine: { protocol: 'acp', command: [process.execPath, programFile('mock')] } } });
  const { code, stdout } = await squad.run(['discover', '--strict']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/warning +claude +2\.1\.40 is older/);
  expect(stdout).toMatch(/mine +Squad's tests have never run the real mine/);
});

test('the private Redis is durable, a volatile one is a problem unless allowed, and so is one that is gone', async () => {
  const { squad, doctor } = await machine();
  await squad.run(['up', '--workers', '0']);
  const own = await doctor();
  expect([own.said('redis'), own.said('workers')].join()).toMatch(/^ok: The private Redis.*problem: No worker/);

  const redis = await startRedis({ password: 'hunter2', settings: [] });
  onTestFinished(() => redis.stop());
  squad.configure({ redis: { allow_volatile: true } });
  await squad.run(['up', '--store', redis.url]);
  const foreign = await doctor();
  expect(foreign.said('redis')).toMatch(/^warning: .*appendonly is no, appendfsync is everysec.*`appendfsync always`/);
  expect(foreign.said('redis')).not.toContain('hunter2');
  expect(foreign.said('workers')).toMatch(/^ok: 1 worker/);

  squad.configure({ redis: { allow_volatile: false } });
  expect((await doctor()).said('redis')).toMatch(/^problem: .*can lose accepted jobs/);

  await squad.run(['down']);
  await redis.stop();
  expect((await doctor()).said('redis')).toMatch(/^problem: Redis at .* is unavailable/);
});

test('the config: an untrusted project, a policy with no effect, and a mistake', async () => {
  const { squad, doctor } = await machine();
  squad.write('squad.yml', 'limits: { attempts: 9 }\ncontext_policy: { default: receiver_pull }\n');
  expect((await doctor()).said('config')).toMatch(
    /warning: .*not trusted.*squad trust.*\nnote: .*acts as message_only/,
  );
  squad.write('squad.yml', 'limts: {}\n');
  expect((await doctor()).said('config')).toMatch(/^problem: .*squad\.yml:1.*limts/);
});
