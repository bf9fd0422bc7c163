import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stepTo } from '../../engine/base/next-step.ts';
import { revokeTrust, trustProject } from '../../engine/config/trust.ts';
import { makeProject } from './fixture.js';

const NARROW_HOME = 'subagents: {mock: {profile: readonly}}';
const WIDENING = `limits: {timeout: 9h, attempts: 9}
env: {allow: GH_TOKEN}
subagents:
  mock: {profile: auto, fallback: claude}
  mine: {protocol: acp, command: ./agent --acp}
`;

test('until trusted, a project widens nothing and one notice names each key', () => {
  const { writeHome, writeProject, load } = makeProject();
  writeHome(NARROW_HOME);
  const before = load().config;
  writeProject(WIDENING);
  const { config, notices } = load();
  expect(config).toEqual(before);
  expect(notices).toEqual([expect.stringContaining(stepTo('trust'))]);
  expect(notices[0]).toContain(
    'limits.timeout, limits.attempts, env.allow, subagents.mock.profile, subagents.mock.fallback, ' +
      'subagents.mine.protocol, subagents.mine.command.',
  );
});

test('narrowing needs no trust', () => {
  const { writeHome, writeProject, load } = makeProject();
  writeHome('env: {allow: [A, B]}\nsubagents: {mock: {fallback: [claude, codex]}}');
  writeProject('limits: {timeout: 1m}\nenv: {allow: A}\nsubagents: {mock: {profile: readonly, fallback: []}}');
  expect(load()).toMatchObject({
    config: {
      limits: { timeout: 60_000 },
      env: { allow: ['A'] },
      subagents: { mock: { profile: 'readonly', fallback: [] } },
    },
    notices: [],
  });
});

test('trust applies the file, until it changes or is revoked', () => {
  const { home, work, writeHome, writeProject, load } = makeProject();
  writeHome(NARROW_HOME);
  const file = writeProject(WIDENING);
  expect(trustProject(home, work, { HOME: home.root })).toEqual({
    files: [file],
    grants: expect.arrayContaining(['limits.timeout: 9h', 'subagents.mine.command: ["./agent","--acp"]']),
  });
  expect(load()).toMatchObject({
    config: { subagents: { mock: { profile: 'auto' }, mine: { command: [join(work, 'agent'), '--acp'] } } },
    notices: [],
  });

  writeProject(WIDENING.replace('./agent', './other'));
  expect(load().config.subagents.mine).toBeUndefined();
  expect(load().notices[0]).toContain('has changed since you trusted it');

  trustProject(home, work, { HOME: home.root });
  expect(revokeTrust(home, work, { HOME: home.root })).toEqual({ files: [file] });
  expect(load().config.subagents.mine).toBeUndefined();
});

test('trust follows a link to the directory, but not a link to the file', () => {
  const { home, root, work, writeProject, load } = makeProject();
  const file = writeProject(WIDENING);
  trustProject(home, work, { HOME: home.root });
  symlinkSync(work, join(root, 'same'));
  expect(load({}, join(root, 'same')).notices).toEqual([]);
  mkdirSync(join(root, 'other'));
  symlinkSync(file, join(root, 'other', 'squad.yml'));
  expect(load({}, join(root, 'other')).config.subagents.mine).toBeUndefined();
});

test('even a trusted project cannot set what belongs to the home', () => {
  const { home, work, writeProject, load } = makeProject();
  const before = load().config;
  writeProject('redis: {url: "redis://localhost:1"}\nserver: {port: 28771, auth: false}\nlimits: {concurrency: 1}');
  expect(trustProject(home, work, { HOME: home.root }).grants).toEqual([]);
  expect(load().config).toEqual(before);
  expect(load().notices).toEqual([expect.stringContaining('ignored redis.url, server.auth, limits.concurrency in')]);
});

test('without a project file there is nothing to trust', () => {
  const { home, work } = makeProject();
  expect(trustProject(home, work, { HOME: home.root })).toEqual({ files: [], grants: [] });
});
