import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bin } from '../../package.json';
import { makeScratch, projectRoot } from '../support/scratch.js';
import { ECHO, makeUser, mustRun } from './user.js';

const NODES = { 'this Node': process.execPath, 'Node 24': join(projectRoot, 'test/clis/node_modules/node/bin/node') };

const packed = makeScratch();
let tarball;
let files;

beforeAll(async () => {
  chmodSync(packed.root, 0o755);
  const pack = ['npm', 'pack', '--json', '--ignore-scripts', '--pack-destination', packed.work];
  const env = { ...packed.env, PATH: process.env.PATH };
  const [report] = JSON.parse(await mustRun(pack, { cwd: projectRoot, env }));
  tarball = join(packed.work, report.filename);
  files = report.files.map(({ path }) => path);
});
afterAll(() => rmSync(packed.root, { recursive: true }));

test.for(Object.entries(NODES))('on %s, an ordinary user installs it and delegates', async ([, node]) => {
  const user = makeUser(node);
  // Offline and with an empty cache, npm leaves out the optional node-pty, as it does where that has no binary.
  await user.must('npm', 'install', '--global', '--offline', '--prefix', user.prefix, tarball);
  expect(readdirSync(join(user.prefix, 'bin')).sort()).toEqual(Object.keys(bin).sort());
  execFileSync('chmod', ['-R', 'a-w', user.prefix]);
  await user.configure(ECHO);

  expect(await user.must('squad', 'run', '--cli', 'mock', '--alias', 'first', '[cwd]')).toBe(user.work);
  expect(await user.must('agent-squad', 'send', 'first', '[history]')).toBe('[cwd]');
  const withoutPty = await user.json('run', '--cli', 'echo', 'hello');
  expect(withoutPty.error.message).toContain('@lydell/node-pty');

  execFileSync('chmod', ['u+w', user.installed]);
  const pty = 'node_modules/@lydell';
  cpSync(join(projectRoot, pty), join(user.installed, pty), { recursive: true });
  expect(await user.must('squad', 'run', '--cli', 'echo', 'hello')).toMatch(/^heard hello/);
});

test('its MCP server greets a host with no package beside it', async () => {
  execFileSync('tar', ['-xzf', tarball], { cwd: packed.work });
  const client = new Client({ name: 'test-host', version: '1' });
  const args = [join(packed.work, 'package', bin['squad-mcp'])];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: packed.env }));
  const { tools } = await client.listTools().finally(() => client.close());
  expect(tools.map(({ name }) => name)).toContain('subagent');
});

test('it holds the programs and the manual, and the licence of each package that is bundled', () => {
  const top = new Set(files.map((path) => path.split('/')[0]));
  expect([...top].sort()).toEqual([
    'CHANGELOG.md',
    'CONTRIBUTING.md',
    'LICENSE',
    'README.md',
    'dist',
    'docs',
    'package.json',
  ]);
  expect(files).toContain('dist/THIRD-PARTY-NOTICES.txt');
  const read = (path) => readFileSync(join(projectRoot, path), 'utf8');
  // esbuild names a module by its path, in a key or in a comment.
  const bundled = files
    .filter((path) => /^dist\/[^/]+\.[cm]js$/.test(path))
    .flatMap(
      (path) =>
        read(path).match(/(?<=node_modules\/)(@[\w.-]+\/)?[\w.-]+(?=\/(?!node_modules)[\w/.-]+\.[cm]?js(?:"\(|$))/gm) ??
        [],
    );
  expect(bundled).toEqual(expect.arrayContaining(['bullmq', 'ioredis', 'msgpackr', 'ink']));
  const notices = read('dist/THIRD-PARTY-NOTICES.txt');
  expect([...new Set(bundled), '@bull-board/ui'].filter((name) => !notices.includes(`=\n${name} `))).toEqual([]);
  expect(notices).toContain(read('node_modules/bullmq/LICENSE').trim());
});
