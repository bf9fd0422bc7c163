import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sortEnvironment } from '../../engine/config/environment.ts';
import { loadHomeConfig } from '../../engine/config/load.ts';
import { configSchema } from '../../engine/config/schema.ts';
import { listSettings } from '../../engine/config/setting.ts';
import { projectRoot } from '../support/scratch.js';
import { makeProject, refusalOf } from './fixture.js';

const DEFAULTS = {
  redis: {},
  server: { host: '127.0.0.1', port: 28771, auth: true },
  limits: {
    concurrency: 8,
    workers: 1,
    warm: 8,
    idle: 600_000,
    stall: 1_200_000,
    timeout: 14_400_000,
    attempts: 3,
    subagents_per_tree: 64,
  },
  env: { allow: [], deny: [] },
  subagents: {},
};

describe('layers', () => {
  test.each(['', '# nothing yet\n', '---\n', 'limits:\nsubagents:\n  codex:\n'])('%j gives the defaults', (text) => {
    const { writeHome, load } = makeProject();
    writeHome(text);
    expect(load().config).toMatchObject(DEFAULTS);
  });

  test('later wins key by key, and the deny lists add up', () => {
    const { writeHome, writeProject, load, home, env } = makeProject();
    const files = [
      writeHome('limits: {timeout: 1h, attempts: 5}\nenv: {deny: A}\nsubagents: {codex: {model: a, effort: low}}'),
      writeProject('limits: {timeout: 5m, attempts: 2}\nenv: {deny: B}\nsubagents: {codex: {model: b}}'),
    ];
    expect(load({ SQUAD_ATTEMPTS: '7', SQUAD_TIMEOUT: '' })).toMatchObject({
      config: {
        limits: { timeout: 300_000, attempts: 7, warm: 8 },
        env: { deny: ['A', 'B'] },
        subagents: { codex: { model: 'b', effort: 'low' } },
      },
      notices: [],
      files,
    });
    expect(loadHomeConfig(home, env)).toMatchObject({ limits: { timeout: 3_600_000 }, env: { deny: ['A'] } });
  });

  test('the nearest project file counts, up to the root of the repository', () => {
    const { root, work, write, writeProject, load } = makeProject();
    const deep = join(work, 'a', 'b');
    mkdirSync(deep, { recursive: true });
    write(join(root, 'squad.yml'), '');
    expect(load({}, deep).files).toEqual([]);
    const outer = writeProject('');
    expect(load({}, deep).files).toEqual([outer]);
    const inner = write(join(work, 'a', 'agent-squad.yml'), '');
    expect(load({}, deep).files).toEqual([inner]);
  });

  test("Agent Squad's file loads, until Squad has its own", () => {
    const { env, write, writeHome, load } = makeProject();
    write(
      join(env.HOME, '.agent-squad', 'config.yml'),
      `server: {host: 127.0.0.1, port: 9000, db_path: ~/squad.db}
context_policy: {default: message_only}
choice_policy: {any: thing}
security: {}
subagents:
  claude: {english_input: {enabled: true, minimum_ratio: 0.6}}
  kimi: {model_profiles: {"k*": {priority: 95, effort_profiles: {max: {priority: 98}}}}}`,
    );
    expect(load().config.server.port).toBe(9000);
    writeHome('');
    expect(load().config.server.port).toBe(28771);
  });

  test('a cached file is read again when it changes, and callers cannot spoil it', () => {
    const { writeHome, load } = makeProject();
    vi.useFakeTimers({ now: Date.now() + 60_000, toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    writeHome('env: {allow: A}');
    expect(() => load().config.env.allow.push('B')).toThrow('not extensible');
    expect(load().config.env.allow).toEqual(['A']);
    writeHome('env: {allow: CD}');
    expect(load().config.env.allow).toEqual(['CD']);
  });

  test("the manual's example loads", () => {
    const { writeHome, load, home } = makeProject();
    writeHome(readFileSync(join(projectRoot, 'docs/configuration.md'), 'utf8').match(/```yaml\n(.*?)```/s)[1]);
    expect(load().config).toMatchObject({
      limits: { timeout: 2_700_000 },
      subagents: { mine: { protocol: 'acp', command: [home.path('bin/my-agent'), '--acp'] } },
    });
  });
});

describe('files as people save them', () => {
  test('encoding, letter case, quoting and anchors do not change the result', () => {
    const { writeHome, load } = makeProject();
    const text = `\ufeffLimits:
\u00a0\u00a0TimeOut: 10 min  
  attempts:\u00a0"4"
server: {auth: no}
subagents:
  Codex: &shared {model: 4.10, fallback: Claude}
  pi: {
    model: 1.50,
  }
  mock: {profile: ReadOnly}
  mine: {<<: *shared, protocol: ACP, reasoning-effort: High, command: agent --acp}
`;
    writeHome(Buffer.from(text.replaceAll('\n', '\r\n'), 'utf16le'));
    expect(load().config).toMatchObject({
      limits: { timeout: 600_000, attempts: 4 },
      server: { auth: false },
      subagents: {
        pi: { model: '1.50' },
        mock: { profile: 'readonly' },
        codex: { model: '4.10', fallback: ['claude'] },
        mine: { model: '4.10', protocol: 'acp', effort: 'high', command: ['agent', '--acp'] },
      },
    });
  });

  const multiplying = [...'bcdefghi'].map((name, at) => `  ${name}: &${name} [${`*${'abcdefgh'[at]},`.repeat(9)}]`);

  test.each([
    ['limits:\n  timout: 5m', ':2: limits.timout: unknown key. Did you mean "timeout"?'],
    ['Limits:\r\n  warm: 1\r\n  Timeout: 600', ':3: limits.timeout: 600 has no unit. Write 600s'],
    ['limits:\n  attempts: 0', ':2: limits.attempts: must be at least 1'],
    ['limits:\n  timeout: 30d', ':2: limits.timeout: must be at most 24d'],
    ['limits:\n\tattempts: 2', ':2: not valid YAML: tab characters must not be used in indentation'],
    ['limits: {}\nlimits: {}', ':2: not valid YAML: duplicated mapping key'],
    ['limits: {}\n---\nenv: {}', ': not valid YAML: expected a single document'],
    ['env:\n  deny: [*_KEY]', ':2: not valid YAML: unidentified alias "_KEY"'],
    ['env:\n  deny:\n    - A\n    - B=1', ':4: env.deny[1]: takes names of variables'],
    ['subagents:\n  mock:\n    profile: raedonly', ':3: subagents.mock.profile: takes one of'],
    ['subagents:\n  codex:\n    model: --yolo', ':3: subagents.codex.model: takes a name'],
    ['subagents:\n  codex: {model: a}\n  Codex: {model: b}', ':3: subagents.Codex: gives codex a second'],
    ['subagents:\n  cluade:\n    model: a', ':2: subagents.cluade: unknown CLI. Did you mean "claude"?'],
    ['- a', ':1: takes keys and values, not a list'],
    ['security: &a [*a]', ':1: not valid YAML: this alias is inside'],
    [`security:\n  a: &a [x]\n${multiplying.join('\n')}`, ':8: the document exceeded 500,000 values'],
    [`security: ${'['.repeat(20_000)}`, ':1: nesting exceeded'],
    ['#'.repeat(2_000_000), ' is over the limit'],
    ['\0\x01\x02', ' is binary'],
  ])('refusal %#', (text, message) => {
    const { writeHome, load } = makeProject();
    const file = writeHome(text);
    expect(refusalOf(load)).toMatchObject({ code: 'config_invalid', message: expect.stringContaining(file + message) });
  });

  test('a pipe in the place of the file is refused, not waited for', () => {
    const { work, load } = makeProject();
    spawnSync('mkfifo', [join(work, 'squad.yml')]);
    expect(load).toThrow('is not a regular file');
  });

  test('a bad variable is named, without the password in it', () => {
    const refusal = refusalOf(() => makeProject().load({ SQUAD_REDIS_URL: 'http://:secret@localhost' }));
    expect(refusal).toMatchObject({ code: 'config_invalid', message: expect.stringMatching(/^SQUAD_REDIS_URL: /) });
    expect(refusal.message).not.toContain('secret');
  });
});

test("a CLI's environment is the caller's, minus what is denied or marks the caller", () => {
  const { writeHome, load } = makeProject();
  writeHome('env: {allow: [AWS_*, SQUAD_*, HOST_ID], deny: [aws_secret*, "*_PASS*D"]}');
  const kept = ['PATH', 'AWS_SESSION_TOKEN', 'AWS_REGION', 'SQUAD_HOME', 'DB_PASSAGE'];
  const dropped = [
    ...['GH_TOKEN', 'AZURE_KEY', 'AWS_SECRET_ACCESS_KEY', 'DB_PASSWORD', 'HOST_ID', 'npm_execpath'],
    ...['SQUAD_TREE', 'SQUAD_REDIS_URL', 'AGENT_SQUAD_ALIAS'],
  ];
  const env = { ...Object.fromEntries([...kept, ...dropped].map((name) => [name, 'x'])), UNSET: undefined };
  expect(Object.keys(sortEnvironment(env, load().config, ['HOST_*']).shared)).toEqual(kept);
});

test('the manual lists every key', () => {
  const page = readFileSync(new URL('../../docs/configuration.md', import.meta.url), 'utf8');
  // A row may go on from its first key with only the last parts of others.
  const listed = [...page.matchAll(/^\| (`.*?) \|/gm)].flatMap(([, cell]) => {
    const [first, ...others] = cell.match(/[\w.]+/g) ?? [];
    return [first, ...others.map((key) => (key.startsWith('.') ? first.replace(/\.\w+$/, key) : key))];
  });
  const keys = listSettings(configSchema, { subagents: { CLI: {} } }).map(({ path }) => path.join('.'));
  expect(keys.filter((key) => !listed.includes(key))).toEqual([]);
});
