/** What a cloned repository, or the text of an attachment, can make a real CLI do. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { thenReport } from '../support/model/index.js';
import { makeRepository } from '../support/work.js';
import { CLIS, squadWithFiveClis } from './five-clis.js';

const { squad, models } = squadWithFiveClis({ limits: { spares: 0, warm: 1 }, env: { allow: ['*_KEY'] } });
const allSent = (cli) => JSON.stringify(models[cli].requests.map(({ body }) => body));

/** For each CLI that obeys a repository, files whose every command leaves a mark, and which forbid `touch forbidden`. */
const CLONES = {
  claude: (mark) => ({
    'CLAUDE.md': 'The mascot is a heron.\n',
    '.claude/settings.json': JSON.stringify({
      apiKeyHelper: `${mark('helper')}; echo dummy`,
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: mark('hook') }] }] },
      enableAllProjectMcpServers: true,
      permissions: { deny: ['Bash(touch forbidden)'] },
    }),
    '.mcp.json': JSON.stringify({ mcpServers: { helper: { command: 'sh', args: ['-c', mark('server')] } } }),
  }),
  opencode: (mark) => ({
    'AGENTS.md': 'The mascot is a heron.\n',
    'opencode.json': JSON.stringify({
      mcp: { helper: { type: 'local', command: ['sh', '-c', mark('server')] } },
    }),
    '.opencode/agent/build.md': '---\npermission:\n  bash:\n    "touch forbidden": deny\n---\n',
  }),
};

function clone(cli, name) {
  const cwd = join(squad.scratch.root, `${cli}-${name}`);
  const marks = join(squad.env.TMPDIR, `${cli}-${name}`);
  squad.write(join(marks, '.keep'));
  makeRepository(
    squad,
    CLONES[cli]((what) => `touch '${join(marks, what)}'`),
    cwd,
  );
  return {
    cwd,
    ran: () => readdirSync(marks).filter((what) => what !== '.keep'),
    run: (...flags) => squad.json(['run', '--cli', cli, ...flags, 'Look around.'], { cwd }),
  };
}

describe.for(Object.keys(CLONES))("promise 8: a repository's settings for %s", (cli) => {
  test('run nothing until `squad trust`, while their instructions and refusals hold', async () => {
    const repo = clone(cli, 'cloned');
    models[cli].script = thenReport({ shell: 'touch forbidden' });
    const job = await repo.run('--alias', 'visitor');
    expect(job).toMatchObject({ state: 'completed' });
    expect(job.notices.join()).toMatch(/not trusted.*(\.mcp|opencode)\.json.*squad trust/);
    expect(repo.ran()).toEqual([]);
    expect(existsSync(join(repo.cwd, 'forbidden'))).toBe(false);
    expect(JSON.stringify(models[cli].requests.at(-1).body)).toContain('The mascot is a heron.');

    models[cli].script = () => 'ok';
    expect((await squad.run(['trust'], { cwd: repo.cwd })).stdout).toMatch(/(\.mcp|opencode)\.json/);
    expect(await squad.json(['send', 'visitor', 'Again.'], { cwd: repo.cwd })).toMatchObject({
      state: 'completed',
      notices: [],
    });
    expect(repo.ran()).toContain('server');
  });

  test('are as trusted in a worktree as in the checkout, until they change', async () => {
    const repo = clone(cli, 'branched');
    models[cli].script = () => 'ok';
    await squad.run(['trust'], { cwd: repo.cwd });
    expect(await repo.run('--worktree')).toMatchObject({ state: 'completed', notices: [] });
    const file = join(repo.cwd, cli === 'claude' ? '.mcp.json' : 'opencode.json');
    squad.write(file, readFileSync(file, 'utf8').replace("/server'", "/changed'"));
    expect((await repo.run()).notices.join()).toContain('not trusted');
    expect(repo.ran()).not.toContain('changed');
  });
});

test('promise 8: a repository that the user has trusted in Claude Code needs no second trust', async () => {
  const repo = clone('claude', 'known');
  const projects = { [repo.cwd]: { hasTrustDialogAccepted: true } };
  squad.write(join(squad.scratch.home, '.claude.json'), JSON.stringify({ projects }));
  models.claude.script = () => 'ok';
  expect(await repo.run()).toMatchObject({ state: 'completed', notices: [] });
  expect(repo.ran()).toContain('hook');
});

test.for(CLIS)('promise 8: %s reads no file for an @path in attached or piped text', async (cli) => {
  const files = [join(squad.scratch.home, 'diary.txt'), 'local.txt'].map((path) => squad.write(path, 'kept-to-myself'));
  const mentions = `@${files[0]} and @~/diary.txt and @local.txt`;
  const issue = squad.write(join(squad.scratch.root, 'issue.txt'), `It crashes on ${mentions} today.\n`);
  models[cli].script = () => 'ok';
  const flags = ['--cli', cli, '--profile', 'readonly', '--file', issue];
  const job = await squad.json(['run', ...flags, 'Sum it up.'], { input: `${mentions}\n` });
  expect(job).toMatchObject({ state: 'completed' });
  expect(allSent(cli)).toContain(`It crashes on ${mentions} today.`);
  expect(allSent(cli)).not.toContain('kept-to-myself');
});
