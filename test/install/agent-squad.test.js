import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { version } from '../../package.json';
import { isAlive } from '../../workers/processes/tree.ts';
import { stopForeground } from '../../workers/stack/foreground.ts';
import { enableCli } from '../support/clis.js';
import { eventually, ownSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { gate, startModel } from '../support/model/index.js';
import { freePort } from '../support/redis.js';

/** Every key and value that Agent Squad's README shows. */
const README_CONFIG = {
  server: { host: '127.0.0.1', port: 28771, db_path: '~/.agent-squad/agent-squad.db' },
  context_policy: { default: 'message_only' },
  subagents: {
    claude: { english_input: { enabled: true, minimum_ratio: 0.6 } },
    codex: {
      model_profiles: {
        'gpt-5.6-luna': {
          strengths: ['routine implementation', 'bug fixes'],
          weaknesses: ['high-risk architecture'],
          recommended_for: ['implementation', 'testing'],
          avoid_for: ['security review'],
          cost_tier: 'low',
          latency_tier: 'fast',
          priority: 95,
          effort_profiles: { max: { summary: 'Preferred when routine work needs extra care', priority: 98 } },
        },
      },
    },
  },
};

async function switcher() {
  const squad = ownSquad();
  onTestFinished(() => stopForeground(squad.home));
  const at = (name) => join(squad.env.HOME, '.agent-squad', name);
  const port = await freePort();
  squad.write(at('config.yml'), `server:\n  port: ${port}\n`);
  return { squad, at, port, daemon: (...args) => squad.run(['daemon', ...args], { program: 'agent-squad' }) };
}

test.each(['agent-squad', 'agent-squadd', 'agent-squad-mcp'])('%s tells its use and version', async (program) => {
  const squad = ownSquad();
  expect(await squad.run(['--help'], { program })).toMatchObject({ code: 0, stdout: expect.stringContaining(program) });
  expect(await squad.run(['-V'], { program })).toMatchObject({ code: 0, stdout: `${version}\n` });
});

test('agent-squad installs under its own name', async () => {
  const squad = ownSquad();
  await squad.run(['install', 'claude'], { program: 'agent-squad' });
  const { mcpServers } = JSON.parse(readFileSync(join(squad.env.HOME, '.claude.json'), 'utf8'));
  expect(mcpServers).toMatchObject({ 'agent-squad': { args: [expect.stringMatching(/agent-squad-mcp\.cjs$/)] } });
});

test('the daemon starts once, reports, and stops with the whole stack', async () => {
  const { squad, at, port, daemon } = await switcher();
  expect(await daemon('status')).toMatchObject({ code: 5, stdout: expect.stringContaining('alive: false') });
  const starts = await Promise.all([daemon('start', '--json'), daemon('start', '--json')]);
  expect(starts).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(starts.map(({ stdout }) => JSON.parse(stdout).already_running).sort()).toEqual([false, true]);
  const pid = Number(readFileSync(at('agent-squadd.pid'), 'utf8'));
  expect(await daemon('status')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`pid: ${pid}\nalive: true\nhealth: healthy\n`),
  });
  expect(readFileSync(at('agent-squadd.log'), 'utf8')).toContain(`http://127.0.0.1:${port}`);
  expect((await squad.run([], { program: 'agent-squadd' })).stderr).toContain(`(pid ${pid})`);

  await daemon('stop');
  const { running } = await squad.json(['status']);
  expect([running, isAlive(pid), existsSync(at('agent-squadd.pid'))]).toEqual([false, false, false]);

  const foreground = squad.start([], { program: 'agent-squadd' });
  await eventually(() => expect(foreground.said.stdout).toContain(String(port)));
  foreground.kill('SIGINT');
  expect([(await foreground.ended).code, existsSync(at('agent-squadd.pid'))]).toEqual([0, false]);
});

test("another daemon's port fails the start, and its process is left alone", async () => {
  const { squad, at, port, daemon } = await switcher();
  const holder = createServer().listen(port, '127.0.0.1');
  onTestFinished(() => holder.close());
  await once(holder, 'listening');
  const other = squad.start([], { program: 'squad-mcp', input: null });
  squad.write(at('agent-squadd.pid'), String(other.pid));
  const { code, stderr } = await daemon('start');
  expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`port ${port}.*kill ${other.pid}`, 's'))]);
  await daemon('stop');
  expect(isAlive(other.pid)).toBe(true);
});

test("the example and the config of Agent Squad's README, with the real Codex", async () => {
  const squad = ownSquad();
  squad.write('agent-squad.yml', stringify(README_CONFIG));
  const options = ['strict', 'lenient'].map((id) => ({ id, label: id }));
  const block = `%%AGENT_SQUAD_CHOICE%%${JSON.stringify({ question: 'How?', options })}%%END_AGENT_SQUAD_CHOICE%%`;
  const thinking = gate();
  const model = await startModel(({ assistantTexts }) =>
    assistantTexts.length > 0 ? 'The URL is never validated.' : { text: block, hold: thinking.opened },
  );
  onTestFinished(() => model.close());
  for (const name of ['codex', 'claude']) enableCli(squad.scratch, name, model.url);
  const { call, fail } = await connectMcp(squad, { program: 'agent-squad-mcp', env: { SQUAD_MAX_WAIT: '3s' } });
  const settled = async (result) => {
    while (result.status === 'running') result = await call('wait_subagent', { alias: 'rev', timeout_ms: 300_000 });
    return result;
  };

  await call('start_session', { cwd: '.', task: 'Implement Ollama embedding settings' });
  await call('spawn_subagent', { cli: 'codex', alias: 'rev', role: 'reviewer', message: 'Review my changes' });
  const sent = await call('send_to_subagent', { alias: 'rev', message: 'Review the diff', wait: true });
  expect(sent.status).toBe('running');
  thinking.release();
  const { status, choice } = await settled(sent);
  expect([status, choice.options]).toEqual(['choice_requested', options]);
  const resolved = await call('resolve_choice', { choice_id: choice.choice_id, selected: 'strict' });
  expect(resolved).toMatchObject({ status: 'resolved', state: 'parked' });
  const review = await settled(await call('send_to_subagent', { alias: 'rev', message: 'Go on.' }));
  expect(review).toMatchObject({ status: 'completed', reply: 'The URL is never validated.', job_id: sent.job_id });
  expect(model.requests.map(({ prompt }) => prompt)).toEqual([
    expect.stringMatching(/Review my changes.*Review the diff/s),
    expect.stringMatching(/strict.*Go on\./s),
  ]);

  const refused = await fail('spawn_subagent', { cli: 'claude', alias: 'zh', message: '请审查我的改动' });
  expect(refused.error.code).toBe('claude_input_requires_english');
  const { available_subagents } = await call('list_subagent_types', { cli: 'codex' });
  const luna = available_subagents[0].model_discovery.models.find(({ id }) => id === 'gpt-5.6-luna');
  expect(luna.profile).toMatchObject(README_CONFIG.subagents.codex.model_profiles['gpt-5.6-luna']);
  const { findings } = await squad.json(['doctor'], { program: 'agent-squad' });
  expect(findings.filter(({ subject }) => subject === 'config')).toMatchObject([{ level: 'ok' }]);
});
