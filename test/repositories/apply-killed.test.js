/** Random checkouts and changes, and an apply that is killed at random points. */
import { execFileSync, spawnSync } from 'node:child_process';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Home } from '../../engine/base/home.ts';
import { saveHostEnvironment } from '../../engine/config/environments/files.ts';
import { newWorktree } from '../../engine/model/worktree.ts';
import { endBrokenApplies } from '../../workers/apply/recover.ts';
import { Git } from '../../workers/git/git.ts';
import { Checkout } from '../../workers/worktrees/checkout.ts';
import { snapshot } from '../../workers/worktrees/start.ts';
import { makeScratch } from '../support/scratch.js';

const scratch = makeScratch();
const env = { ...scratch.env, GIT_AUTHOR_NAME: 'Test', GIT_COMMITTER_NAME: 'Test', EMAIL: 'test@example.invalid' };
const home = new Home(join(scratch.home, '.squad'));
const program = join(scratch.root, 'apply.cjs');
home.create();
saveHostEnvironment(home, { shared: env, providers: {} });
buildSync({
  entryPoints: [join(import.meta.dirname, 'apply-killed-main.js')],
  outfile: program,
  bundle: true,
  platform: 'node',
  logLevel: 'error',
});
afterAll(() => {
  for (const path of [home.socketPath(), scratch.root]) rmSync(path, { recursive: true, force: true });
});

const git = (cwd, ...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
const PATHS = ['a', 'a/b', 'a/b/c', 'd.txt', 'e f/é.txt', 'e f', 'g', 'h/i', 'cache', 'cache/x', 'out.log'];
const FILLER = '1\n2\n3\n4\n5\n';
const path = fc.constantFrom(...PATHS);
const edits = (least, most) =>
  fc.array(
    fc.record({
      kind: fc.constantFrom('text', 'text', 'crlf', 'binary', 'link', 'mode', 'remove', 'rename', 'extend', 'extend'),
      path,
      other: path,
    }),
    { minLength: least, maxLength: most },
  );

/** Whatever stands in the way of an edit goes. What an edit writes carries its mark. */
function edit(root, { kind, path, other }, mark) {
  const [file, target] = [join(root, path), join(root, other)];
  const isPlain = (name) =>
    name === root || (isPlain(dirname(name)) && lstatSync(name, { throwIfNoEntry: false })?.isDirectory());
  const found = isPlain(dirname(file)) ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
  const clear = (name) => {
    if (!isPlain(dirname(name))) {
      clear(dirname(name));
      mkdirSync(dirname(name));
    }
    rmSync(name, { recursive: true, force: true });
  };
  if (kind === 'remove') return found && rmSync(file, { recursive: true });
  if (kind === 'mode') return found?.isFile() && chmodSync(file, 0o755);
  if (kind === 'rename') {
    if (!found || other.startsWith(path) || path.startsWith(other)) return;
    clear(target);
    return renameSync(file, target);
  }
  if (kind === 'extend' && found?.isFile()) {
    // The two sides write at opposite ends, which a merge can join.
    const old = readFileSync(file, 'latin1');
    return writeFileSync(file, mark.startsWith('<user') ? `${mark}\n${old}` : `${old}${mark}\n`, 'latin1');
  }
  clear(file);
  if (kind === 'link') return symlinkSync(mark, file);
  const text = `${FILLER}${mark}\n${FILLER}`;
  writeFileSync(file, kind === 'crlf' ? text.replaceAll('\n', '\r\n') : kind === 'binary' ? `\0${text}` : text);
}

/** Every entry of a directory, with its mode and content. */
function contentsOf(root, folder = '') {
  const entries = readdirSync(join(root, folder)).filter((name) => name !== '.git');
  return Object.assign(
    {},
    ...entries.map((name) => {
      const [path, file] = [join(folder, name), join(root, folder, name)];
      const stats = lstatSync(file);
      if (stats.isDirectory()) return { [path]: 'folder', ...contentsOf(root, path) };
      return {
        [path]: stats.isSymbolicLink() ? `link ${readlinkSync(file)}` : `${stats.mode} ${readFileSync(file, 'latin1')}`,
      };
    }),
  );
}

const marksIn = (contents, side) =>
  Object.values(contents)
    .join()
    .match(new RegExp(`<${side} \\d+>`, 'g')) ?? [];
const stateOf = (root) => ({
  files: contentsOf(root),
  head: git(root, 'rev-parse', 'HEAD^{tree}'),
  index: git(root, 'ls-files', '--stage'),
});

function apply(repository, request, dieAt) {
  const { stdout, stderr, signal } = spawnSync(
    process.execPath,
    [program, JSON.stringify({ home: home.root, repository, dieAt, ...request })],
    { env, encoding: 'utf8' },
  );
  expect(stderr).toBe('');
  return signal ? undefined : JSON.parse(stdout);
}

const scenario = fc.record({
  committed: edits(3, 8),
  uncommitted: edits(0, 2),
  agent: edits(1, 5),
  user: edits(0, 2),
  commits: fc.boolean(),
  deaths: fc.array(fc.nat(999), { minLength: 3, maxLength: 3 }),
});

test('the checkout ends wholly before or wholly after, and every byte that either side wrote can be found', async () => {
  const seen = { refused: 0, before: 0, after: 0, caughtBetween: 0 };
  let number = 0;
  const property = fc.asyncProperty(scenario, async ({ commits, deaths, ...sides }) => {
    const repository = join(scratch.work, `r${++number}`);
    const editAll = (root, side) => sides[side].map((each, index) => edit(root, each, `<${side} ${index}>`));
    mkdirSync(repository);
    writeFileSync(join(repository, '.gitignore'), 'cache/\n*.log\n');
    editAll(repository, 'committed');
    for (const command of ['init', 'add .', 'commit -m first']) git(repository, ...command.split(' '));
    editAll(repository, 'uncommitted');

    const start = await snapshot(new Git(repository, env), []);
    const subagentId = `sub_${String(number).padStart(8, '0')}`;
    const worktree = newWorktree(home, start, { copy: [] }, { id: subagentId, alias: 'a' });
    const checkout = new Checkout({ worktree, home, subagentId, env });
    await checkout.ensure(async () => {});
    editAll(worktree.path, 'agent');
    const saved = await checkout.save();
    editAll(repository, 'user');
    const request = {
      work: { base: start.base, head: saved.head },
      wording: commits ? { message: 'Work' } : undefined,
    };

    const copy = (name) => {
      execFileSync('cp', ['-a', repository, `${repository}${name}`]);
      return `${repository}${name}`;
    };
    const before = stateOf(repository);
    const whole = copy('whole');
    const { steps, moves, code, message } = apply(whole, request);
    const after = stateOf(whole);
    expect(marksIn(after.files, 'user')).toEqual(expect.arrayContaining(marksIn(before.files, 'user')));
    if (message) {
      expect({ code, message }).toEqual({
        code: 'apply_conflict',
        message: expect.not.stringContaining('could not be changed'),
      });
      expect(after).toEqual(before);
      seen.refused++;
      return;
    }
    const leftBehind = (await checkout.unsaved(saved, start.base))?.ignored ?? [];
    const carried = Object.entries(contentsOf(worktree.path)).filter(
      ([name, content]) => !leftBehind.includes(name) && !(content.startsWith('link') && /^cache\/|\.log$/.test(name)),
    );
    expect(marksIn(after.files, 'agent')).toEqual(
      expect.arrayContaining(marksIn(Object.fromEntries(carried), 'agent')),
    );

    for (const [index, death] of steps > 0 ? deaths.entries() : []) {
      const killed = copy(`killed${index}`);
      // The moves are few among the steps, and matter most.
      const step = (index === 0 && moves[death % moves.length]) || (death % steps) + 1;
      expect(apply(killed, request, step)).toBeUndefined();
      const tracked = ({ files }) =>
        JSON.stringify(Object.entries(files).filter(([name]) => !name.startsWith('.squad-apply-')));
      if (![before, after].map(tracked).includes(tracked(stateOf(killed)))) seen.caughtBetween++;
      await endBrokenApplies(home);
      const state = stateOf(killed);
      const ending = JSON.stringify(state) === JSON.stringify(before) ? 'before' : 'after';
      expect(state).toEqual({ before, after }[ending]);
      seen[ending]++;
    }
  });
  await fc.assert(property, { seed: Number(process.env.SQUAD_TEST_SEED ?? 7), numRuns: 25, endOnFailure: true });
  // Or the runs would have shown less than the title says.
  expect(Object.entries(seen).filter(([, times]) => times < 3)).toEqual([]);
}, 600_000);
