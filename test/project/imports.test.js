/** The checks of `npm run lint` on the source's shape fire, and the rules that no import shows hold. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { buildProgram } from '../../cli/program.ts';
import { COMMAND_OF_STEP } from '../../client/wording.ts';
import { TOOLS } from '../../mcp/tools/table.ts';
import { makeScratch, projectRoot } from '../support/scratch.js';

const FORMS = {
  value: (path) => `export { a } from '${path}';`,
  type: (path) => `import type { A } from '${path}';\nexport type B = A;`,
  inline: (path) => `export type B = typeof import('${path}');`,
  lazy: (path) => `export const a = import('${path}');`,
};

/** What the check says of a source with these files, each of which imports one path. */
function faultsOf(imports, form) {
  const { root, work, env } = makeScratch();
  onTestFinished(() => rmSync(root, { recursive: true }));
  const write = (file, text) => {
    mkdirSync(dirname(join(work, file)), { recursive: true });
    writeFileSync(join(work, file), text);
  };
  for (const folder of ['adapters', 'engine', 'workers', 'client', 'mcp', 'cli', 'web']) mkdirSync(join(work, folder));
  for (const [file, path] of Object.entries(imports))
    if (path[0] === '.') write(join(dirname(file), path), 'export const a = 1;');
  for (const [file, path] of Object.entries(imports)) write(file, FORMS[form](path));
  const { status, stderr } = spawnSync(process.execPath, [join(projectRoot, 'scripts/check-imports.js')], {
    cwd: work,
    env,
    encoding: 'utf8',
  });
  return { status, faults: stderr.trim().split('\n').sort() };
}

test.for(['value', 'type', 'lazy'])(
  'an import of the form %s is refused against the layers or in a cycle, and nowhere else',
  (form) => {
    const imports = {
      'engine/core/up.ts': '../plans/index.ts',
      'engine/plans/down.ts': '../store/index.ts',
      'workers/deep.ts': '../engine/model/job.ts',
      'cli/direct.ts': '../engine/api/index.ts',
      'cli/through.ts': '../client/local.ts',
      'web/direct.ts': '../client/local.ts',
      'web/through.ts': '../client/browser.ts',
      'workers/queue.ts': 'bullmq',
      'engine/store/queue.ts': 'bullmq',
      'mcp/outer.ts': './tools/a.ts',
      'mcp/tools/inner.ts': '../b.ts',
    };
    expect(faultsOf(imports, form)).toEqual({
      status: 1,
      faults: [
        'against-the-layers: engine/core/up.ts imports engine/plans/index.ts',
        expect.stringMatching(/^cycle: mcp.* > mcp.* > mcp/),
        'front-past-the-client: cli/direct.ts imports engine/api/index.ts',
        'page-past-the-client: web/direct.ts imports client/local.ts',
        'past-the-front-door: workers/deep.ts imports engine/model/job.ts',
        'redis-outside-the-store: workers/queue.ts imports bullmq',
      ],
    });
  },
);

test('an import inside a type is refused', () => {
  expect(faultsOf({ 'mcp/a.ts': './b.ts' }, 'inline').faults).toContain('inline-import: mcp/a.ts needs `import type`');
});

/** The lines of code below a folder, without comments, each after its file's name. */
function codeOf(folder) {
  return readdirSync(join(projectRoot, folder), { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) =>
      readFileSync(join(projectRoot, folder, file), 'utf8')
        .split('\n')
        .filter((line) => !/^\s*(\/?\*|\/\/)/.test(line))
        .map((line) => `${folder}/${file}: ${line}`),
    );
}
const matching = (lines, pattern) => lines.filter((line) => pattern.test(line));

test("only the store uses the store's connection", () => {
  const outside = ['engine', 'workers', 'client', 'mcp', 'cli']
    .flatMap(codeOf)
    .filter((line) => !line.startsWith('engine/store/'));
  expect(matching(outside, /[sS]tore\.(redis|writer)\b|\{ (redis|writer) \}: Store/)).toEqual([]);
});

test('core names no kind of job, and no plan', () => {
  const pattern =
    /'(turn|spawn|close|sync|check|integrate|command)'|\b(Turn|Spawn|Close|Sync|Task|Command)Job\b|keys\.(plan|task|turn)/;
  expect(matching(codeOf('engine/core'), pattern)).toEqual([]);
});

test('the engine names no command or tool, and each step that it marks has a command', () => {
  const lines = codeOf('engine');
  const program = buildProgram();
  const tools = TOOLS.map(({ name }) => name).filter((name) => name.includes('_'));
  const commands = program.commands.map((command) => command.name());
  expect(matching(lines, new RegExp(`(?<![[‹])squad (${commands.join('|')})\\b|\\b(${tools.join('|')})\\b`))).toEqual(
    [],
  );

  const steps = lines.flatMap((line) => [...line.matchAll(/stepTo\('([^']+)'/g)].map(([, name]) => name));
  expect(steps).toContain('jobs.retry');
  const commandAt = (words) =>
    words.split(' ').reduce((at, word) => at?.commands.find((sub) => sub.name() === word), program);
  expect(steps.filter((name) => !commandAt(COMMAND_OF_STEP[name] ?? ''))).toEqual([]);
});
