/** The real hosts in a terminal, with no flag: they are woken by tasks, and show their user a permission request. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';
import { HEADLESS, scriptedCli, settled, usingSquad } from './host.js';

const calling = (tool, input) => ({ mcp: { server: 'squad', tool, input } });
const writing = { cli: 'mock', profile: 'prompt', task: '[write made.txt x]' };

/** A model that starts one job, ends its turn whenever a call has become a task, and acts on what wakes it. */
function sleeper(input, onWaking) {
  let naps = 0;
  return ({ toolResults, body }) => {
    if (toolResults.length > 0) return `Idle ${++naps} on ${/task (job_\w+)/.exec(toolResults[0])?.[1]}.`;
    const results = body.messages
      .flatMap(({ content }) => (typeof content === 'string' ? content : content.map(({ text = '' }) => text)))
      .flatMap((text) => /<result>\n(.*)\n<\/result>/.exec(text)?.[1] ?? []);
    return results.length > 0 ? onWaking(JSON.parse(results.at(-1))) : calling('subagent', input);
  };
}

test('Claude Code starts a background job, goes idle, and is woken by its question and then by its reply', async () => {
  const squad = ownSquad();
  const gates = [workOf(squad).gate(), workOf(squad).gate()];
  const main = await scriptedCli(squad, 'claude');
  await main.registerShim();
  const task = `${gates[0].wait} [ask Which? | tea | coffee] ${gates[1].wait}`;
  const terminal = main.interactive(
    sleeper({ cli: 'mock', task, background: true }, ({ choices, reply }) =>
      choices ? calling('resolve_choice', { choice_id: choices[0].choice_id, selected: 'tea' }) : `Woken: ${reply}`,
    ),
  );

  await terminal.shows(/Idle 1 on job_\w+\..*1 MCP task still running/s);
  const [{ job_id }] = await squad.list('jobs.list');
  expect(terminal.text()).toContain(`Idle 1 on ${job_id}.`);
  gates[0].open();
  await terminal.shows(`Idle 2 on ${job_id}.`);
  gates[1].open();
  await terminal.shows(/Woken: .*answer: tea/s);
  expect(await squad.list('jobs.list')).toMatchObject([{ job_id, state: 'completed' }]);
});

test("Claude Code shows its user a background job's permission request, while its model sleeps on", async () => {
  const squad = ownSquad();
  const main = await scriptedCli(squad, 'claude');
  await main.registerShim();
  const terminal = main.interactive(sleeper({ ...writing, background: true }, ({ status }) => `Woken: ${status}`));

  await terminal.shows(/Allow Write .*made\.txt.*not set/s);
  await terminal.typeUntil('\x1b[C', '◯ Allow once');
  await terminal.typeUntil('\r', '❯ Accept');
  await terminal.typeUntil('\r', 'Woken: ');
  expect(terminal.text()).toContain('Woken: completed');
  expect(existsSync(join(squad.work, 'made.txt'))).toBe(true);
});

test('Codex shows its user a permission request, and its model cannot grant one that the user put off', async () => {
  const squad = ownSquad();
  const main = await scriptedCli(squad, 'codex');
  await main.registerShim();
  const terminal = main.interactive(
    usingSquad(function* () {
      const { job_id, choices } = yield* settled('subagent', writing);
      const { error } = yield ['resolve_choice', { choice_id: choices[0].choice_id, selected: 'allow' }];
      return `Ended: ${error.kind}, ${(yield* settled('wait_subagent', { job_id })).status}`;
    }),
  );

  await terminal.shows(/Allow Write .*made\.txt.*esc to cancel/s);
  await terminal.typeUntil('\x1b[B', /› [23]\./);
  terminal.type('\x1b');
  await terminal.shows(/squad\.wait_subagent.*esc to cancel/s);
  expect(existsSync(join(squad.work, 'made.txt'))).toBe(false);
  await terminal.typeUntil('\r', 'Ended: ');
  await terminal.shows('Ended: forbidden, completed');
  expect(existsSync(join(squad.work, 'made.txt'))).toBe(true);
  expect(await squad.list('jobs.list')).toHaveLength(1);
});

test.each([
  ...Object.entries(HEADLESS),
  // In this mode Codex declines each form by itself, where it otherwise cancels it.
  ['codex', ['exec', '--skip-git-repo-check', '--dangerously-bypass-approvals-and-sandbox']],
])('headless %s %j leaves a permission request pending, for its model to answer', async (name, args) => {
  const squad = ownSquad();
  const script = usingSquad(function* () {
    const { job_id, choices } = yield* settled('subagent', writing);
    yield ['resolve_choice', { choice_id: choices[0].choice_id, selected: 'allow' }];
    return (yield* settled('wait_subagent', { job_id })).status;
  });
  const main = await scriptedCli(squad, name, script);
  await main.registerShim();
  expect(await main.run(...args, 'Use Squad.')).toContain('completed');
  expect(existsSync(join(squad.work, 'made.txt'))).toBe(true);
});
