/** Promise 8 for variables: which of them a subagent gets, and whose. */
import { describe, expect, test } from 'vitest';
import { credentialsAmong } from '../../adapters/secrets/variables.ts';
import { namesThatDiffer } from '../../engine/config/environments/differences.ts';
import { serve } from '../http/fixture.js';
import { ownSquad, sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';

const TARGETS = {
  AWS_PROFILE: 'staging',
  AWS_REGION: 'eu-north-1',
  AWS_ENDPOINT_URL: 'http://localhost:4566',
  CLOUDSDK_CORE_PROJECT: 'trial',
  KUBECONFIG: '/etc/kube/staging',
  DATABASE_URL: 'postgres://app@localhost/test',
  REDIS_URL: 'redis://localhost:6380',
  SSH_AUTH_SOCK: '/tmp/agent.sock',
  UPSTREAM: 'git@example.invalid:me/app.git',
  npm_config_registry: 'http://localhost:4873',
  TOKENIZERS_PARALLELISM: 'false',
};
const CREDENTIALS = {
  AWS_SECRET_ACCESS_KEY: 'dummy-secret-1',
  AWS_SESSION_TOKEN: 'dummy-secret-2',
  GITHUB_TOKEN: 'dummy-secret-3',
  PGPASSWORD: 'dummy-secret-4',
  STRIPE_API_KEY: 'dummy-secret-5',
  BW_SESSION: 'dummy-secret-7',
  ADMIN_PW: 'dummy-secret-8',
  CONN: 'Server=x;User Id=sa;Password=dummy-secret;',
  DB_DSN: 'root:dummy-secret@tcp(h:3306)/db',
  BUNDLE_GEMS__EXAMPLE__COM: 'me:dummy-secret',
  MONGO_URI: 'mongodb://app:dummy-secret-6@localhost/live',
};

test('a credential is told from a target by its name or its value', () => {
  const found = credentialsAmong(Object.entries({ ...TARGETS, ...CREDENTIALS }));
  expect([...found]).toEqual(Object.keys(CREDENTIALS));
});

test('two shells differ only in what outlasts a terminal', () => {
  const one = { PATH: '/usr/bin:/nowhere', PWD: '/a', SHLVL: '1', TMUX_PANE: '%1', AWS_PROFILE: 'live' };
  const other = { PATH: '/usr/bin', PWD: '/b', SHLVL: '2', TERM: 'xterm', AWS_PROFILE: 'staging', CI: '1' };
  expect(namesThatDiffer(one, other)).toEqual(['AWS_PROFILE', 'CI']);
});

describe('promise 8: a subagent', () => {
  const squad = sharedSquad({ config: { limits: { spares: 0 }, env: { allow: ['NPM_TOKEN'] } } });
  const run = (alias, task, env) => squad.json(['run', '--cli', 'mock', '--alias', alias, task], { env });
  const send = (alias, message, env, ...flags) => squad.json(['send', alias, message, ...flags], { env });
  const pidOfLastTurn = () => squad.mockLog('prompt').at(-1).pid;

  test('gets targets and no credentials, and its first result names those that were withheld', async () => {
    const env = { ...TARGETS, ...CREDENTIALS, NPM_TOKEN: 'dummy-allowed' };
    const names = Object.keys(env);
    const task = `[shell for name in ${names.join(' ')}; do printenv $name > /dev/null && echo "has $name"; done]`;
    const first = await run('plain', task, env);
    expect([...first.reply.matchAll(/^has (\w+)$/gm)].map(([, name]) => name)).toEqual([
      ...Object.keys(TARGETS),
      'NPM_TOKEN',
    ]);
    expect(first.notices).toEqual([expect.stringContaining(Object.keys(CREDENTIALS).sort().join(', '))]);
    expect(JSON.stringify(first)).not.toContain('dummy-secret');
    expect(await send('plain', 'again', env)).toMatchObject({ notices: [] });
  });

  test("runs a follow-up with its sender's environment, and restarts only for a real difference", async () => {
    const { subagent_id } = await run('moving', '[say one]', { AWS_PROFILE: 'live', OLD: 'x' });
    const first = pidOfLastTurn();
    await send('moving', '[say two]', { AWS_PROFILE: 'live', OLD: 'x', SHLVL: '7', TMUX_PANE: '%3' });
    expect(pidOfLastTurn()).toBe(first);

    const moved = await send('moving', '[shell echo "at $AWS_PROFILE, old=$OLD."]', { AWS_PROFILE: 'staging' });
    expect(moved.reply).toContain('at staging, old=.');
    expect(moved.notices).toEqual([expect.stringContaining('AWS_PROFILE, OLD')]);
    expect(pidOfLastTurn()).not.toBe(first);

    const { call } = await connectMcp(squad, { env: { AWS_PROFILE: 'from-the-host' } });
    const { reply } = await call('send_to_subagent', { subagent_id, message: '[env AWS_PROFILE] [history]' });
    expect(reply).toMatch(/from-the-host.*say one/s);
  });

  test('runs each of several queued follow-ups with the environment that it was sent with', async () => {
    const gate = `${squad.scratch.root}/gate`;
    await squad.json(['run', '--cli', 'mock', '--alias', 'lined', '--background', `[wait ${gate}]`]);
    const jobs = [];
    for (const AWS_PROFILE of ['one', 'two', 'one'])
      jobs.push(await send('lined', '[env AWS_PROFILE]', { AWS_PROFILE }, '--background'));
    squad.write(gate);
    const replies = [];
    for (const { job_id } of jobs) replies.push((await squad.json(['wait', job_id])).reply);
    expect(replies).toEqual(['one', 'two', 'one']);
  });
});

test("promise 8: a job over HTTP gets nothing particular to the shell that ran `squad up`, and keeps a subagent's own", async () => {
  const squad = ownSquad();
  const env = { AWS_PROFILE: 'live', DATABASE_URL: 'postgres://live/shop' };
  await squad.run(['up'], { env });
  const http = await serve(squad, { env });
  const task = '[shell echo "profile=$AWS_PROFILE url=$DATABASE_URL home=$HOME"]';
  const { reply } = await http.post('/v1/jobs', { cli: 'mock', cwd: squad.work, task });
  expect(reply).toContain(`profile= url= home=${squad.env.HOME}`);

  const { session_id, alias } = await squad.json(['run', '--cli', 'mock', 'hello'], {
    env: { AWS_PROFILE: 'staging' },
  });
  const sent = await http.post(`/v1/sessions/${session_id}/subagents/${alias}/messages`, {
    message: '[env AWS_PROFILE]',
  });
  expect(sent).toMatchObject({ reply: 'staging' });
});
