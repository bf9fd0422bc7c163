/** The manual's shell examples, run by bash as they stand, with the real CLIs on the scripted model. */
import { execFile } from 'node:child_process';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { buildProgram } from '../../cli/program.ts';
import { enableCli } from '../support/clis.js';
import { ownSquad } from '../support/fixtures.js';
import { startModel, thenReport } from '../support/model/index.js';
import { freePort, startRedis } from '../support/redis.js';
import { projectRoot } from '../support/scratch.js';
import { programFile } from '../support/squad.js';
import { makeRepository } from '../support/work.js';
import { blocksOf, textOf } from './manual.js';

const configIn = (page) => blocksOf('yaml').find((block) => block.page === page).code;
const program = (squad, name, script) =>
  chmodSync(squad.write(join(squad.scratch.bin, name), `#!/bin/sh\n${script}`), 0o755);

/** Puts the modules of the guide where it says to save them. */
function saveGuideWorkflows(squad) {
  for (const { code } of blocksOf('ts').filter(({ page }) => page === 'docs/workflows.md'))
    squad.write(`.squad/workflows/${/name: '(\w+)'/.exec(code)[1]}.ts`, code);
}

/** By a block's first line: the CLIs that it needs, what else its page takes for given, and what it must print. */
const RUN = {
  'squad run --cli mock --count 3 --profile readonly --alias idea "Suggest a name"': { prints: 'idea-3' },
  'squad run --cli mock --check "test -f done.txt" "[write done.txt yes]"': {
    prepare: (_squad, code) => `${code}cat done.txt`,
    prints: /yes$/,
  },
  'npm install --global --install-links .': {
    clis: ['codex'],
    prepare: (_squad, code) => code.replace(/^npm .*/, ''),
    prints: /^ok\nok\n$/,
  },
  'squad install all': { clis: ['codex'], prints: /codex/ },
  'squad agents ls': { prints: /scout.*mock: /s },
  'squad run --cli gemini "Explain this repository"': {
    clis: ['gemini'],
    prints: /^ok\n$/,
  },
  'squad run --cli mock --alias helper "Summarise the README"': { prints: /Now in one line.*some text/s },
  "squad run --cli mock 'hello'": { prints: /^mock: hello\nsecond try\n$/ },
  'squad run --cli reviewer "Review the last commit"': {
    prepare(squad) {
      squad.configure(configIn('docs/terminal-programs.md'));
      program(squad, 'my-agent', 'echo "$1 $2"');
    },
    prints: /--message Review the last commit/,
  },
  'squad choices ls': {
    async prepare(squad, code) {
      squad.configure(configIn('docs/terminal-programs.md'));
      program(squad, 'my-agent', 'printf "Name of the project: "; read -r name; echo "It is $name."');
      const { job_id, choices } = await squad.json(['run', '--cli', 'reviewer', 'go']);
      // The last line is the other way to answer.
      return `${code.replace(/.*CHOICE 2.*/, '').replace('CHOICE', choices[0].choice_id)}squad wait ${job_id}`;
    },
    prints: /It is Bluebird\./,
  },
  'squad run --worktree --cli codex,claude,opencode --alias try "Make the parser accept tabs"': {
    clis: ['codex', 'claude', 'opencode'],
    script: (request) =>
      request.lastUserText.includes('Review this') ? 'Good' : thenReport({ shell: 'echo tabs > parser.txt' })(request),
    prepare: (_squad, code) => `${code}git status --short`,
    prints: /\+tabs.*Good.*\?\? parser\.txt/s,
  },
  'squad tasks add plan.yml': {
    prepare(squad, code) {
      const plan = textOf('docs/examples/plan.yml')
        .replace(/cli: \w+/g, 'cli: mock')
        .replace(/ +reviewer:.*\n/, '')
        .replace(/objective: .* in (\S+),.*/g, 'objective: "[write $1 1]"')
        .replace(/objective: Add `export.*/, 'objective: "[write export.js 1]"');
      squad.write('plan.yml', plan);
      program(squad, 'npm', 'true');
      return `${code.replace(/(tasks wait export).*/, '$1 || [ $? = 3 ]')}git status --short`;
    },
    prints: /\?\? export\.js/,
  },
  'squad workflows init survey': {
    clis: ['pi'],
    script: ({ lastUserText }) =>
      lastUserText.includes('most to: logging') ? '{"files": ["README.md"]}' : 'It greets',
    prints: /survey\.ts\nFind \(1\/1\).*"file": "README.md",\s+"summary": "It greets"/s,
  },
  'squad workflows run fix --cli codex --arg command="npm test" --arg rounds=5': {
    clis: ['codex'],
    script: thenReport({ shell: 'echo x >> mended' }),
    prepare(squad) {
      saveGuideWorkflows(squad);
      program(squad, 'npm', 'test "$(cat mended | wc -l)" = 2');
    },
    prints: /^It passes after 2 of 5 rounds\n$/,
  },
  'squad workflows run release v1.2 --background': {
    prepare(squad, code) {
      saveGuideWorkflows(squad);
      const [start, ...rest] = code.replace(/ +#.*/g, '').split('\n');
      const asked = `run=$(${start}); squad wait $run || [ $? = 3 ]; choice=$(squad choices ls | grep -o 'ch_[0-9a-f-]*' | head -1)`;
      return `${asked}\n${rest.join('\n').replace('CHOICE', '$choice').replace('RUN', '$run')}git tag`;
    },
    prints: /Tag "first" as v1.2\?.*Tagged v1.2\nv1.2\n$/s,
  },
  'squad workflows show RUN': {
    clis: ['codex', 'claude'],
    script: ({ lastUserText }) =>
      lastUserText.includes('List the files') ? '{"files": ["a.js"]}' : `Did: ${lastUserText.slice(0, 46)}`,
    async prepare(squad, code) {
      saveGuideWorkflows(squad);
      const { job_id } = await squad.json(['workflows', 'run', 'migrate', '--arg', 'api=old']);
      return code.replaceAll('RUN', job_id).replace('STEP', 'a.js');
    },
    prints: /Migrate \(2\/2\)\n {2}✓ codex a\.js(.*"Did: Check a.js against this report: Did: Move a.js"){4}/s,
  },
  'squad workflows ls': {
    // test/real/workflows.test.js runs these for real.
    prepare: (_squad, code) => code.replace(/(workflows run .*)/g, '$1 --dry-run'),
    prints: /best-of +bundled.*git diff.*Judge \(1\/1\).*Change \(6\/6\)/s,
  },
  'squad schedules add nightly --cron "0 3 * * 1-5" --tz Europe/Berlin -- run --cli mock "List what changed yesterday"':
    {
      prints: /Monday through Friday \(Europe\/Berlin\).*Started job_.*\(by hand\).*Removed nightly/s,
    },
  'squad serve &': {
    async prepare(squad, code) {
      const port = await freePort();
      squad.configure({ server: { port } });
      const listening = `until curl -s 127.0.0.1:${port}/health >/dev/null; do sleep 0.1; done`;
      return code
        .replace('&\n', `>/dev/null 2>&1 &\ntrap "kill $!" EXIT\n${listening}\n`)
        .replace('28771', port)
        .replace('api /events', 'api /events --max-time 1 || [ $? = 28 ]');
    },
    prints: /"reply":"mock: hello".*"openapi"/s,
  },
  'squad down': {
    async prepare(squad, code) {
      const other = await startRedis();
      onTestFinished(() => other.stop());
      await squad.run(['run', '--cli', 'mock', 'moved']);
      return `${code.replace('compose', other.url)}squad jobs ls`;
    },
    prints: /Imported 1 session.*moved/s,
  },
  'squad prune --dry-run': { prints: /^Would remove nothing\.\nRemoved nothing\.\n$/ },
  'echo \'{"hook_event_name": "PostToolUse", "session_id": "s"}\' | node dist/squad-hook.cjs': {
    prepare: (squad) => symlinkSync(join(projectRoot, 'dist'), join(squad.work, 'dist')),
    prints: /^$/,
  },
};

/** These need npm's registry, Docker, a service manager or a backup. The tests named here run them with stand-ins, or in part. */
const ELSEWHERE = {
  'npm start': 'stack/demo',
  'npm run chaos -- --seed 1': 'chaos/chaos',
  'docker compose up -d': 'stack/compose',
  'squad up --store private': 'stack/stores',
  'squad jobs retry JOB': 'stored/transfer',
  'squad install service --dry-run': 'stack/service',
  'agent-squad daemon stop': 'install/agent-squad',
  'squad uninstall all': 'install/hosts',
  'npm run bench': 'bench/main',
};

const blocks = blocksOf('sh');

test.for(blocks.filter(({ start }) => !ELSEWHERE[start]))('$page: $start', async ({ start, code }) => {
  expect(RUN, 'A new example needs an entry').toHaveProperty([start]);
  const { clis = [], script, prepare, prints } = RUN[start];
  const squad = ownSquad();
  const model = await startModel(script);
  onTestFinished(() => model.close());
  for (const cli of clis) enableCli(squad.scratch, cli, model.url);
  symlinkSync(programFile('squad'), join(squad.scratch.bin, 'squad'));
  makeRepository(squad);
  const lines = `exec </dev/null\n${(await prepare?.(squad, code)) ?? code}`;
  const options = { cwd: squad.work, env: squad.env, maxBuffer: 16 << 20 };
  expect((await promisify(execFile)('bash', ['-ec', lines], options)).stdout).toMatch(prints);
});

test("the guide's workflows have the right types, and its test passes", async () => {
  const squad = ownSquad();
  await squad.run(['workflows', 'init', 'survey']);
  saveGuideWorkflows(squad);
  const file = squad.write(
    '.squad/workflows/fix.test.mjs',
    blocksOf('js').find(({ page }) => page === 'docs/workflows.md').code,
  );
  const node = (...args) => promisify(execFile)(process.execPath, args, { cwd: squad.work, env: squad.env });
  await node(join(projectRoot, 'node_modules/typescript/bin/tsc'), '-p', '.squad/workflows');
  expect((await node('--test', file)).stdout).toMatch(/pass 1/);
});

test('every command and flag that the manual names exists', () => {
  const spans = [...new Set(blocks.map(({ page }) => page))].flatMap(
    (page) => textOf(page).match(/(?<=`)squad [^`]+/g) ?? [],
  );
  const lines = blocks.flatMap(({ code }) => code.match(/(?<=^|\| )squad [^#\n]+/gm) ?? []);
  const squad = buildProgram();
  // What follows a schedule's `--` is a command of its own.
  const commands = [...lines, ...spans].flatMap((line) =>
    line.replace(/^(squad schedules .*) -- /, '$1\0squad ').split('\0'),
  );
  const unknown = commands.filter((line) => {
    const words = line.split(/\s+/).slice(1);
    let command = squad;
    while (command?.commands.length > 0 && /^[a-z]/.test(words[0] ?? '')) {
      const word = words.shift();
      command = command.commands.find((child) => [child.name(), ...child.aliases()].includes(word));
    }
    const flags = ['--help', ...(command?.options.map(({ long }) => long) ?? [])];
    return !command || words.some((word) => /^--\w/.test(word) && !flags.includes(word));
  });
  expect(lines.length).toBeGreaterThan(40);
  expect(unknown).toEqual([]);
});
