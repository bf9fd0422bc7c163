import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../client/index.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { startRedis } from '../support/redis.js';

const HOUR_MS = 3_600_000;

/** Starts the demo, and gives a function that calls its HTTP API. */
async function startNight(squad) {
  const demo = squad.start(['demo', '--night', '--json']);
  const printed = new Promise((resolve) => demo.stdout.on('data', () => /}\s*$/.test(demo.said.stdout) && resolve()));
  await Promise.race([printed, demo.ended]);
  expect(demo.exitCode, demo.said.stdout + demo.said.stderr).toBeNull();
  const { origin: url, home } = JSON.parse(demo.said.stdout);
  const token = readFileSync(join(home, 'token'), 'utf8').trim();
  return { demo, folder: dirname(home), api: await connect({ url, token }) };
}

test('the night has every state, answers its visitor, and leaves nothing', { timeout: 240_000 }, async () => {
  const squad = ownSquad();
  const { demo, folder, api } = await startNight(squad);
  expect(demo.said.stderr).toContain('No model is involved');

  const { jobs } = await api.jobs.list({ all: true, limit: 100 });
  const jobOf = (alias) => api.jobs.show({ job_id: jobs.find((job) => job.alias === alias).job_id });
  const ended = ({ job_id }) => api.jobs.wait({ job_id, timeout_ms: 60_000 });

  const [search, migration, discounts] = await Promise.all(['search', 'migration', 'discount-codes'].map(jobOf));
  expect(search.choices).toMatchObject([{ kind: 'question', recommendation: { option_id: 'static' } }]);
  expect(migration.choices).toMatchObject([{ kind: 'permission' }]);
  expect(discounts).toMatchObject({ state: 'completed', checks: [{ result: 'pass' }] });
  expect(discounts.usage.cost_usd).toBeCloseTo(0.31);
  const { subagent_id } = discounts;
  const { diff } = await api.subagents.diff({ subagent_id });
  expect(diff.match(/^diff --git/gm)).toHaveLength(6);
  expect(diff).toMatch(/deleted file.*new file/s);

  const attempts = await Promise.all(['anchors-1', 'anchors-2', 'anchors-3'].map(jobOf));
  expect(attempts).toMatchObject([
    { cli: 'mock', state: 'completed' },
    { cli: 'mock-b', state: 'completed' },
    { cli: 'mock-c', state: 'failed', error: { code: 'check_failed' } },
  ]);

  const [{ id: plan }] = (await api.plans.list({ all: true })).plans;
  const statuses = async () => {
    const { tasks } = await api.plans.show({ plan, until: 'rest', wait_ms: 60_000 });
    return tasks.map(({ status }) => status);
  };
  expect(await statuses()).toEqual(['done', 'needs_review', 'done', 'blocked', 'todo', 'todo']);
  expect((await api.tasks.show({ plan, task: 'csv' })).evidence).toMatchObject({
    checks: [{ result: 'pass' }],
    review: { result: 'pass', score: { points: 5.5, maximum: 6 } },
  });

  expect(jobs.find(({ kind }) => kind === 'workflow').state).toBe('completed');
  const [timeouts, glossary, fuzz] = await Promise.all(['timeouts', 'glossary', 'fuzz-checkout'].map(jobOf));
  expect(timeouts.error.message).toContain('too large');
  expect(glossary.state).toBe('delayed');
  expect((Date.parse(glossary.retry_at) - Date.now()) / HOUR_MS).toBeCloseTo(2, 0);
  expect(fuzz.state).toBe('running');
  const { schedules } = await api.schedules.list({ all: true });
  const shown = await Promise.all(schedules.map(({ id }) => api.schedules.show({ schedule: id })));
  expect(shown.map(({ slots }) => slots.length)).toEqual([3, 0]);

  await api.choices.resolve({ choice_id: search.choices[0].choice_id, selected: 'static' });
  expect((await ended(search)).reply).toContain('**In a static file**');
  await api.choices.resolve({ choice_id: migration.choices[0].choice_id, selected: 'allow' });
  expect((await ended(migration)).reply).toContain('Applied 007');
  expect((await ended(await api.jobs.retry({ job_id: timeouts.job_id }))).reply).toContain('needs paging');
  expect((await api.send({ subagent_id, message: 'Rename it.' })).reply).toBe('mock: Rename it.');
  const shop = join(folder, 'shop-api');
  expect(await api.run({ cwd: shop, task: 'Say hello.' })).toMatchObject({ cli: 'mock-b', reply: 'mock: Say hello.' });
  await api.send({
    session_id: fuzz.session_id,
    alias: fuzz.alias,
    message: 'Stop there.',
    mode: 'steer',
    wait: false,
  });
  expect((await ended(fuzz)).reply).toMatch(/^Batch 1: .*mock: Stop there\.$/s);
  await api.subagents.apply({ subagent_id, commit: true });
  await api.tasks.decide({ plan, task: 'csv', action: 'accept' });
  await api.tasks.decide({ plan, task: 'archive', action: 'reopen', note: 'Thirty days is right.' });
  expect(await statuses()).toEqual(Array(6).fill('done'));
  await api.plans.apply({ plan, commit: true });
  expect(existsSync(join(shop, 'docs/export.md'))).toBe(true);

  const processes = () =>
    execFileSync('ps', ['-axww', '-o', 'args'], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.includes(folder));
  expect(processes()).not.toEqual([]);
  await api.close();
  demo.kill('SIGINT');
  expect((await demo.ended).code).toBe(0);
  await eventually(() => expect(processes()).toEqual([]));
  expect(readdirSync(squad.env.TMPDIR)).toEqual([]);
  expect(await squad.json(['status'])).toMatchObject({ running: false, redis: null });
});

test("with no Redis program to run, the night is refused and does not use the user's store", async () => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  const squad = ownSquad({ redis: false, env: { SQUAD_REDIS_URL: redis.url } });
  const { code, stderr } = await squad.run(['demo', '--night'], { env: { PATH: squad.scratch.bin } });
  expect(stderr).toContain('Install redis-server');
  expect(code).not.toBe(0);
});
