/** A CLI's own agents and commands that would work on after its reply. */
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, vi } from 'vitest';
import { claude } from '../../adapters/claude/cli.ts';
import { codex } from '../../adapters/codex/cli.ts';
import { kimi } from '../../adapters/kimi/cli.ts';
import { findTree } from '../../workers/processes/tree.ts';
import { gate } from '../support/model/index.js';
import { promptOf, testWithBench } from './bench.js';
import { modelSubject } from './model-subject.js';

const EVENTUALLY = { timeout: 60_000 };
const ENDLESS = 'echo $$ > pid; while :; do sleep 0.1; done';
const backgroundAgent = { name: 'Agent', input: { description: 'Help', prompt: 'HELPER', run_in_background: true } };
const isNamedHelper = ({ userTexts }) => userTexts[0].includes('HELPER');

const CASES = [
  {
    cli: codex,
    tool: {
      name: 'spawn_agent',
      namespace: 'collaboration',
      input: { task_name: 'helper', message: 'HELPER', fork_turns: 'none' },
    },
    isHelper: ({ userTexts }) => !userTexts.includes('Delegate.'),
    reply: 'Started.',
  },
  { cli: kimi, tool: backgroundAgent, isHelper: isNamedHelper, reply: 'Started.\n\nIt is done.' },
  {
    cli: claude,
    // Squad turns these agents off, unless the user has turned them on.
    env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '0' },
    tool: backgroundAgent,
    isHelper: isNamedHelper,
    reply: 'Started.\n\nIt is done.',
  },
];

async function pidOfCommand(bench) {
  return vi.waitUntil(
    () => existsSync(bench.file('pid')) && Number(readFileSync(bench.file('pid'), 'utf8')),
    EVENTUALLY,
  );
}

describe.each(CASES)("$cli.name's agent in the background", ({ cli, env, tool, isHelper, reply }) => {
  const test = testWithBench(modelSubject(cli));

  /** The model starts an agent and replies. Only then does the agent take its step. */
  async function delegate(bench, step) {
    const replied = gate();
    const own = [{ tool }, 'Started.'];
    bench.agent.model.script = (request) => {
      if (!isHelper(request)) return own.shift() ?? 'It is done.';
      return request.toolResults.length > 0 ? 'Written.' : { ...step, escalate: true, hold: replied.opened };
    };
    bench.answer = () => [{ selected: 'allow' }];
    const conversation = await bench.open({ profile: cli.commonProfiles.prompt, env: { ...bench.place.env, ...env } });
    const result = conversation.turn(promptOf('Delegate.'));
    await vi.waitUntil(() => bench.streamedText.includes('Started.'), EVENTUALLY);
    bench.events = bench.events.filter(({ type }) => type !== 'activity');
    replied.release();
    return { conversation, result };
  }

  test('is waited for, shows life, asks for permission and is counted', async ({ bench }) => {
    const { conversation, result } = await delegate(bench, { shell: 'git init -q made' });
    expect(await result).toEqual({ end: 'completed', reply });
    expect(existsSync(bench.file('made'))).toBe(true);
    expect(bench.asked.at(-1).question).toContain('git init -q made');
    expect(bench.eventsOf('activity')).not.toEqual([]);
    expect(bench.takeUsage().input_tokens).toBe(bench.agent.model.requests.length * 100);
    expect(await conversation.turn(promptOf('And now?'))).toEqual({ end: 'completed', reply: 'It is done.' });
  });

  test('is stopped by an interrupt', async ({ bench }) => {
    const { conversation, result } = await delegate(bench, { shell: ENDLESS });
    const pid = await pidOfCommand(bench);
    await conversation.interrupt();
    expect(await result).toEqual({ end: 'interrupted' });
    await vi.waitUntil(() => !findTree(bench.marker).has(pid), EVENTUALLY);
  });
});

testWithBench(modelSubject(claude))('Claude Code is offered nothing that outlasts its turn', async ({ bench }) => {
  await bench.run('hi');
  const [{ tools, system, body }] = bench.agent.model.requests;
  expect(tools).toContain('Agent');
  expect([...tools, system].join('\n')).not.toMatch(/^(Workflow|ScheduleWakeup|CronCreate|Monitor)$/m);
  expect(JSON.stringify(body.tools.map((tool) => tool.input_schema))).not.toContain('run_in_background');
});

testWithBench(modelSubject(codex))(
  'a command that Codex leaves running is stopped with its turn',
  async ({ bench }) => {
    const input = { cmd: ENDLESS, login: false, yield_time_ms: 250 };
    bench.agent.model.script = ({ prompt }) =>
      prompt ? { tool: { name: 'exec_command', input } } : { text: 'Running.', hold: pidOfCommand(bench) };
    expect(await bench.run('Serve.', { profile: 'codex_full_auto' })).toEqual({ end: 'completed', reply: 'Running.' });
    expect(bench.notices).toMatch(/^Stopped at the end of the turn: .*sleep/);
    const pid = await pidOfCommand(bench);
    await vi.waitUntil(() => !findTree(bench.marker).has(pid), EVENTUALLY);
  },
);

testWithBench(modelSubject(kimi))('the turns that Kimi starts for a goal belong to the job', async ({ bench }) => {
  const call = (name, input) => ({ tool: { name, input } });
  const steps = [
    call('CreateGoal', { objective: 'Finish' }),
    'Begun.',
    call('UpdateGoal', { status: 'complete' }),
    'Reached.',
  ];
  bench.agent.model.script = () => steps.shift();
  expect(await bench.run('Go.')).toEqual({ end: 'completed', reply: 'Begun.\n\nReached.' });
  expect(bench.eventsOf('tool_start').map(({ name }) => name)).toEqual(['CreateGoal', 'UpdateGoal']);
});
