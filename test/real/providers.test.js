/** The real CLIs with keys that Squad withholds by default, and with a PATH that a reboot changes. */

import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { readCallerEnvironment } from '../../engine/config/environments/files.ts';
import { project } from '../plans/fixture.js';
import { ownSquad } from '../support/fixtures.js';
import { thenReport } from '../support/model/index.js';
import { programFile } from '../support/squad.js';
import { workOf } from '../support/work.js';
import { squadWithFiveClis } from './five-clis.js';

const { squad, models, defineAgent } = squadWithFiveClis({ limits: { spares: 0 } });
const work = workOf(squad);

/** For each CLI, a file of its settings and the change that has it take its key from a variable. */
const KEYED = {
  codex: ['.codex/config.toml', 'SCRIPTED_MODEL_KEY', 'AZURE_KEY_FOR_CODEX'],
  opencode: ['.config/opencode/opencode.json', 'dummy', '{env:AZURE_KEY_FOR_OPENCODE}'],
  pi: ['.pi/agent/models.json', 'dummy', '$AZURE_KEY_FOR_PI'],
  kimi: ['.kimi-code/config.toml', 'api_key = "dummy"', 'api_key_env = "AZURE_KEY_FOR_KIMI"'],
};
const lastKey = (cli) => models[cli].requests.at(-1).headers.authorization;

beforeAll(() => {
  for (const [cli, [path, from, to]] of Object.entries(KEYED)) {
    const file = join(squad.scratch.home, path);
    squad.write(file, readFileSync(file, 'utf8').replace(from, to));
    squad.env[`AZURE_KEY_FOR_${cli.toUpperCase()}`] = `key-of-${cli}`;
  }
});

test.for(Object.keys(KEYED))(
  "%s signs in with the variable that its settings name, and has no other's",
  async (cli) => {
    models[cli].script = thenReport({ shell: 'env | cut -d= -f1 | grep AZURE_; echo listed' });
    const { reply } = await work.run('List them', { cli });
    expect(lastKey(cli)).toBe(`Bearer key-of-${cli}`);
    expect(reply).toContain('listed');
    expect(reply.replaceAll(`AZURE_KEY_FOR_${cli.toUpperCase()}`, '')).not.toContain('AZURE_KEY_FOR');
    models[cli].script = () => 'ok';
  },
);

test('Claude Code signs in to Bedrock when its settings choose that', async () => {
  // The scripted model does not speak Bedrock's protocol, so this server only notes the key and refuses.
  const keys = new Set();
  const bedrock = createServer((request, response) => {
    keys.add(request.headers.authorization);
    response.writeHead(400, { 'content-type': 'application/json' }).end('{"message":"refused"}');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => bedrock.close().closeAllConnections());
  await once(bedrock, 'listening');
  const url = `http://127.0.0.1:${bedrock.address().port}`;
  const env = {
    CLAUDE_CODE_USE_BEDROCK: '1',
    ANTHROPIC_BEDROCK_BASE_URL: url,
    AWS_ENDPOINT_URL: url,
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  squad.write(join(squad.scratch.home, '.claude/settings.json'), JSON.stringify({ env }));
  const aws = { AWS_BEARER_TOKEN_BEDROCK: 'key-of-bedrock', AWS_REGION: 'us-east-1' };
  await squad.call('run', { cli: 'claude', task: 'hi' }, { env: { ...squad.env, ...aws } });
  expect([...keys]).toContain('Bearer key-of-bedrock');
});

test("a fallback gets its own provider's key, which the first CLI never had", async () => {
  const { reply } = await work.run('[env AZURE_KEY_FOR_CODEX]');
  expect(reply).not.toContain('key-of');
  models.codex.requests.length = 0;
  const job = await work.run('[limit 1000] hi', { fallback: ['codex'] });
  expect([job.cli, job.state, lastKey('codex')]).toEqual(['codex', 'completed', 'Bearer key-of-codex']);
});

test("a plan's task gets its key, also once others have been added, and its checks do not", async () => {
  const repo = project(squad);
  const unchanged = { objective: 'Look', expect_changes: false, checks: ['test -z "$AZURE_KEY_FOR_CODEX"'] };
  await repo.add([
    { id: 'first', ...unchanged },
    { id: 'keyed', cli: 'codex', depends_on: ['first'], ...unchanged },
  ]);
  await repo.settled();
  await repo.add([{ id: 'later', ...unchanged }]);
  await repo.decide('accept', 'first');
  expect((await repo.settled()).keyed.status).toBe('needs_review');
});

test('a child gets its key though its parent has none, and so does a request that has no environment', async () => {
  defineAgent('lead', 'cli: mock\nmaxDepth: 1');
  const child = `${process.execPath} ${programFile('squad')} run --cli codex --no-stdin hi`;
  const { reply } = await work.run(`[env AZURE_KEY_FOR_CODEX] [shell ${child}]`, { agent: 'lead' });
  expect(reply).toMatch(/\bok\b/);
  expect(reply).not.toContain('key-of');
  const asHost = await squad.call('run', { cli: 'codex', task: 'hi' }, { env: readCallerEnvironment(squad.home) });
  expect(asHost.state).toBe('completed');
});

test.for([
  ['a link', (installed, entry) => symlinkSync(installed, entry), false],
  [
    'a folder of links',
    (installed, entry) => {
      mkdirSync(entry);
      for (const name of ['agent', 'runtime']) symlinkSync(join(installed, name), join(entry, name));
    },
    true,
  ],
])(
  'a CLI and its interpreter are found after a reboot has removed %s from the PATH',
  async ([, makeEntry, isOnNewPath]) => {
    const own = ownSquad({ config: { subagents: { own: { protocol: 'acp', command: 'agent' } } } });
    const [installed, entry] = ['installed', 'shell-1'].map((name) => join(own.scratch.root, name));
    const script = `#!/usr/bin/env runtime\nrequire(${JSON.stringify(programFile('mock'))});\n`;
    chmodSync(own.write(join(installed, 'agent'), script), 0o755);
    symlinkSync(process.execPath, join(installed, 'runtime'));
    makeEntry(installed, entry);
    await own.run(['run', '--cli', 'own', '--alias', 'a', 'before'], { env: { PATH: `${entry}:${own.env.PATH}` } });
    await own.run(['down']);
    rmSync(entry, { recursive: true });
    await own.run(['up'], { env: isOnNewPath ? { PATH: `${installed}:${own.env.PATH}` } : {} });
    expect(await own.json(['send', 'a', 'after'])).toMatchObject({ state: 'completed', reply: 'mock: after' });
  },
);
